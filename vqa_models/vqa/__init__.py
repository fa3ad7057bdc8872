"""The trainable VQA classifiers: SAVQA, Bottom-Up and CNN-LSTM."""
