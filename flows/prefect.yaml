# The scheduled flow on a work pool. Its workers need vqa-perturb installed, so no code is pulled.
#
#   prefect work-pool create perturb --type process
#   PERTURB_RECIPE=/data/recipe.yaml PERTURB_OUT=/data/versions prefect deploy --all --prefect-file flows/prefect.yaml
#   prefect worker start --pool perturb
name: vqa-perturb

pull:
  - prefect.deployments.steps.set_working_directory:
      directory: .

deployments:
  - name: nightly
    entrypoint: perturb_flows.scheduled.scheduled_run
    work_pool:
      name: perturb
    schedules:
      - cron: "0 3 * * *"
        timezone: UTC
    parameters:
      recipe: "{{ $PERTURB_RECIPE }}"
      out: "{{ $PERTURB_OUT }}"
      max_yield_drop: 10
      # models: {current: "hf:HuggingFaceTB/SmolVLM-256M-Instruct", candidate: /data/checkpoint}
      # baseline: current
