# What `perturb reproduce` says of each paper, and the figures that the paper gives, by table, row and column.
gre:
  title: the GRE paper (generalizability, robustness and extensibility)
  downloads:
    - VQA v2's questions and answers, and COCO 2014's photos and outlines, about 20 GB
    - 10,000 photos of Open Images with their masks, about 4 GB
    - Places365's validation photos, about 2 GB
  takes: Expect about two days on one GPU with 16 cores, and 400 GB of disk. That is a guess, as no such run has been timed.
  differs:
    - An edit is made only where its label is sure. The paper edits wherever an answer names an object, which gives many false labels.
    - The column `original` has every question. Each edited column has only those that allow its edit.
    - Holes are filled by PatchMatch, where the paper uses EdgeConnect.
    - The paper has no figures for Bottom-Up, CNN-LSTM, blind models or augmentation.
  figures:
    Accuracy:
      SAVQA: {original: 84.39, generalizability: 36.38, robustness: 31.69, extensibility: 30.98, GRE score: 33.02}

grm:
  title: the Graph Reasoning Machine paper
  downloads:
    - GQA's balanced questions, scene graphs and photos, about 23 GB
  takes: Expect about three days on one GPU with 16 cores, and 300 GB of disk. That is a guess, as no such run has been timed.
  differs:
    - Regions come from a frozen detector and backbone. The paper trains its detector on GQA, and pretrains LXMERT.
    - A removal is made only where the scene graph shows what it does to the answer.
    - The paper has no machine without training. Probes favour it, because they ask about things that its own detectors recognise.
  figures:
    Grounding AP:
      Bottom-Up: {all: 36.24}
      LCGN: {all: 33.0}
      LXMERT: {all: 21.31}
      NS-VQA: {all: 29.57}
      MMN: {all: 52.26}
      GRM: {all: 52.64}
    Accuracy and flips without regions:
      Bottom-Up: {accuracy: 53.73, BG: 56.3, BG C>I: 5.92, BG I>C: 12.71, FG: 46.99, FG C>I: 42.1, FG I>C: 7.65,
        random: 32.81, random C>I: 64.17, random I>C: 21.92}
      LCGN: {accuracy: 63.87, BG: 65.79, BG C>I: 4.82, BG I>C: 10.11, FG: 44.94, FG C>I: 33.74, FG I>C: 7.14,
        random: 37.71, random C>I: 51.81, random I>C: 19.15}
      NS-VQA: {accuracy: 40.49, BG: 38.64, BG C>I: 5.77, BG I>C: 1.23, FG: 25.41, FG C>I: 59.38, FG I>C: 1.1,
        random: 6.99, random C>I: 85.38, random I>C: 0}
      MMN: {accuracy: 68.87, BG: 70.05, BG C>I: 6.27, BG I>C: 17.27, FG: 45.56, FG C>I: 38.36, FG I>C: 9.92,
        random: 37.12, random C>I: 53.49, random I>C: 16.37}
      GRM: {accuracy: 58.49, BG: 60.78, BG C>I: 2.83, BG I>C: 8.24}
    Ablations:
      Graph Reasoning Machine: {accuracy: 58.49, AP right: 61.89, AP wrong: 41.56, AP all: 52.64, w/o BG: 60.78, C>I: 2.83, I>C: 8.24}
      "- teacher forcing": {accuracy: 43.94, AP right: 47.11, AP wrong: 41.01, AP all: 42.16, w/o BG: 40.83, C>I: 4.75, I>C: 3.24}
      "- probabilistic graph": {accuracy: 40.49, AP right: 38.99, AP wrong: 24.25, AP all: 29.57, w/o BG: 38.64, C>I: 5.77, I>C: 1.23}
      "+ ground-truth graph": {accuracy: 95.26, AP right: 88.18, AP wrong: 50.55, AP all: 86.51, w/o BG: 94.4, C>I: 1.23}

dialog:
  title: the dialog paper (Two Can Play This Game)
  downloads:
    - VisDial v1.0's dialogs and validation photos, and COCO 2014's photos and outlines, about 21 GB
    - 10,000 photos of Open Images with their masks, about 4 GB
    - Places365's validation photos, about 2 GB
  takes: Expect about two days on one GPU with 16 cores, and 100 GB of disk. That is a guess, as no such run has been timed.
  differs:
    - The paper tests on VisDial v0.9. The official download is v1.0, whose test dialogs are others.
    - SF is the paper's network, with shared embeddings and two hidden layers. LF, HRE and MN are late fusion, the hierarchical encoder and the memory network, here with one LSTM layer in place of two.
    - A model's inputs follow its name. Q is the question, I the image, and H the caption and history.
    - Similar rounds are found by GloVe's vectors only with --glove. Follow-up candidates come from the test dialogs alone.
    - The paper edits no dialogs.
  figures:
    Ranking answers:
      LF-Q: {MRR: 55.08, R@1: 41.24, R@5: 70.45, R@10: 79.83, mean rank: 7.08}
      SF-Q: {MRR: 56.64, R@1: 42.45, R@5: 72.75, R@10: 81.98, mean rank: 6.32}
      LF-QI: {MRR: 57.59, R@1: 43.33, R@5: 74.27, R@10: 83.68, mean rank: 5.87}
      SF-QI: {MRR: 60.1, R@1: 46.19, R@5: 76.73, R@10: 85.95, mean rank: 5.18}
      LF-QIH: {MRR: 58.07, R@1: 43.82, R@5: 74.68, R@10: 84.07, mean rank: 5.78}
      HRE-QIH: {MRR: 58.68, R@1: 44.82, R@5: 74.81, R@10: 84.36, mean rank: 5.66}
      MN-QIH: {MRR: 59.65, R@1: 45.55, R@5: 76.22, R@10: 85.37, mean rank: 5.46}
      SF-QIH: {MRR: 62.42, R@1: 48.55, R@5: 78.96, R@10: 87.75, mean rank: 4.7}
    Ranking questions:
      SF-QIH: {MRR: 40.6, R@1: 26.76, R@5: 55.17, R@10: 70.39, mean rank: 9.32}
