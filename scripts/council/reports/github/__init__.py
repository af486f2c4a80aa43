"""A verdict as the body of GitHub's request "Create a review for a pull request"."""
