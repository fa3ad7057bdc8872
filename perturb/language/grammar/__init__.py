"""How the default reader takes English apart: from typed text to tokens, things, forms and needs."""
