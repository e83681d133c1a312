"""Compare the six algorithms of dp-kmeans over epsilon, and judge the papers' claims."""
