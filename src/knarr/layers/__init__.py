"""L0 and L1: the abstract and the overview of each file and directory."""
