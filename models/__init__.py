"""The model catalog and the small weights that ship, installed as `dialcli_models`."""
