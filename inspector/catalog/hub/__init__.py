"""Any repo on the Hugging Face hub: its address, its files, and the copy in the hub's cache."""
