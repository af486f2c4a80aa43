"""The one edit engine, and the one way in which a user's file is written."""
