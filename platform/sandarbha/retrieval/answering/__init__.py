"""Answering a question from retrieved verses, with the chat model at an endpoint.

evidence   the verses that the model is shown, and their English
claims     the form of its reply, and the checks on each claim's citations
answerer   the prompt, and the whole way from a question to its `Answer`
"""
