"""The facade over HTTP. Both ends are derived from its signatures, so no method is written out here."""
