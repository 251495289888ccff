"""Translating whole texts, and flagging doubtful output."""
