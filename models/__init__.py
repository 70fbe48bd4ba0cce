"""Everything that talks to a model: providers, prices, budget, pacing, retries and embeddings."""
