"""The steps that an offer takes from a spider to the feed."""
