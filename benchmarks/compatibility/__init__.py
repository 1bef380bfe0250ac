"""OpenViking's own clients and server, as black boxes beside knarr."""
