"""The trainable VQA classifiers: SAVQA, Bottom-Up, CNN-LSTM, LCGN, MMN and LXMERT."""
