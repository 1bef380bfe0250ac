"""Conversations, their archives and their working memory."""
