"""The HDF5 files that the programs exchange."""
