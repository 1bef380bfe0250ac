"""The work that needs a language, vision or speech model: summaries, captions and transcripts."""
