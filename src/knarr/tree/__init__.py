"""The operations of the viking:// tree."""
