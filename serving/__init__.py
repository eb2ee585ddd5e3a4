"""Production: the SavedModel export, a server for it, and a Beam pipeline for corpora."""
