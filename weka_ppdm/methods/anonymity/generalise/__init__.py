"""Full-domain generalisation: each quasi-identifier goes to one level of its hierarchy."""
