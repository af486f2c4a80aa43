"""What knows nothing of councils: errors, JSON, schemas, files, git and the data that ships."""
