# Where `perturb fetch` gets its files. docs/fetch.md says how a mirror overrides this table.
hosts:
  coco: http://images.cocodataset.org/
  vqa: https://s3.amazonaws.com/cvmlp/vqa/mscoco/vqa/
  gqa: https://downloads.cs.stanford.edu/nlp/data/gqa/
  visdial: https://www.dropbox.com/s/
  openimages: https://storage.googleapis.com/openimages/
  openimages-photos: https://open-images-dataset.s3.amazonaws.com/
  places365: http://data.csail.mit.edu/places/places365/

files:
  coco-annotations: {host: coco, path: annotations/annotations_trainval2014.zip, size: 252872794}
  coco-val-photos: {host: coco, path: zips/val2014.zip, size: 6645013297}
  coco-train-photos: {host: coco, path: zips/train2014.zip}
  coco-val-photo: {host: coco, path: "val2014/{}"}
  coco-train-photo: {host: coco, path: "train2014/{}"}

  vqa-val-questions: {host: vqa, path: v2_Questions_Val_mscoco.zip}
  vqa-val-answers: {host: vqa, path: v2_Annotations_Val_mscoco.zip}
  vqa-train-questions: {host: vqa, path: v2_Questions_Train_mscoco.zip}
  vqa-train-answers: {host: vqa, path: v2_Annotations_Train_mscoco.zip}

  gqa-questions: {host: gqa, path: questions1.2.zip}
  gqa-scene-graphs: {host: gqa, path: sceneGraphs.zip}
  gqa-photos: {host: gqa, path: images.zip}

  visdial-train-dialogs: {host: visdial, path: "ix8keeudqrd8hn8/visdial_1.0_train.zip?dl=1"}
  visdial-val-dialogs: {host: visdial, path: "ibs3a0zhw74zisc/visdial_1.0_val.zip?dl=1"}
  visdial-val-dense: {host: visdial, path: "3knyk09ko4xekmc/visdial_1.0_val_dense_annotations.json?dl=1"}
  visdial-val-photos: {host: visdial, path: "twmtutniktom7tu/VisualDialog_val2018.zip?dl=1"}

  openimages-classes: {host: openimages, path: v5/class-descriptions-boxable.csv}
  openimages-boxes: {host: openimages, path: v5/validation-annotations-bbox.csv}
  openimages-outlines: {host: openimages, path: v5/validation-annotations-object-segmentation.csv, size: 2920821}
  openimages-metadata: {host: openimages, path: 2018_04/validation/validation-images-with-rotation.csv}
  openimages-masks: {host: openimages, path: "v5/validation-masks/validation-masks-{}.zip"}
  openimages-photo: {host: openimages-photos, path: "validation/{}"}

  places365-lists: {host: places365, path: filelist_places365-standard.tar, md5: 35a0585fee1fa656440f3ab298f8479c}
  places365-photos: {host: places365, path: val_large.tar, md5: 9b71c4993ad89d2d8bcbdc4aef38042f}
