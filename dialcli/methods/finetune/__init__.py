"""SFT, VaRMI and ArCHer, which fine-tune a language model with LoRA."""
