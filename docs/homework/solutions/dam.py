import numpy as np

import tlcore


class MyDAM(tlcore.DomainAdaptationMachine):
    def weigh_sources(self, distances):
        exponents = -self.beta * distances**self.rho
        weights = np.exp(exponents - exponents.max())
        return weights / weights.sum()

    def combine_votes(self, votes, weights):
        return votes @ weights
