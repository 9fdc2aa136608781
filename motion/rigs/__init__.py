"""Other people's skeletons: what they are, and how they map to and from our bones."""
