"""The steps that a build calls. The tests of resuming and of workers put quicker ones in their place."""

from perturb.pipeline import bank_jobs as bank
from perturb.pipeline import photo, preflight


class Stages:
    """Workers get it by pickle, so a subclass lives in a module that they can import."""

    check = staticmethod(preflight.check_recipe)
    model_revisions = staticmethod(preflight.model_revisions)
    download_models = staticmethod(preflight.download_models)
    bank_jobs = staticmethod(bank.bank_jobs)
    bank_job_name = staticmethod(bank.bank_job_name)
    run_bank_job = staticmethod(bank.run_bank_job)
    freeze_bank = staticmethod(bank.freeze_bank)
    photo_builder = photo.PhotoBuilder
