"""Adding files, folders and URLs."""

from typing import Literal

from knarr.server import uploads
from knarr.server.routing import Call, Parameters, Upload, route


class Sending(Parameters):
    file: Upload
    upload_mode: Literal["local", "shared"] = "local"  # alike here: any worker process can use any upload
    telemetry: bool = False


@route("POST", "resources/temp_upload", waits=True)
def temp_upload(call: Call, given: Sending) -> dict[str, str]:
    """Send a file, or a folder as a zip, to be added within the hour."""
    assert call.who is not None
    return {"temp_file_id": uploads.save(call.engine, call.who, given.file.name, given.file.file)}
