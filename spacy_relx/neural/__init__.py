"""The Thinc layers of the relation networks and the joint models, and their training loop."""
