"""The encoders of Das et al. (2017), which the dialog paper compares with."""
