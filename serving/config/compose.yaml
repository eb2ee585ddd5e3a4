# In this folder: docker compose up
name: sentex
services:
  sentex:
    image: tensorflow/serving:2.20.0
    command:
      - --model_config_file=/models/sentex/models.config
      - --model_config_file_poll_wait_seconds=30
      - --allow_version_labels_for_unavailable_models=true
      - --enable_batching=true
      - --batching_parameters_file=/models/sentex/batching.config
      - --monitoring_config_file=/models/sentex/monitoring.config
    # The server has no authentication, so only this machine may reach it.
    ports:
      - 127.0.0.1:8500:8500
      - 127.0.0.1:8501:8501
    volumes:
      - .:/models/sentex:ro
    restart: unless-stopped
