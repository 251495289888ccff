"""The ways to score documents for a query, and the fusion of their scores."""
