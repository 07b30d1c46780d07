"""What the four programs share: studies, units, records, HDF5 formats and CLI conventions."""

__version__ = "0.1.0"
