"""The equations of PSF-MSTL's rivals and of the standard remedies. Their charts are any classifier's."""

from dataclasses import replace

from tlcore.methods.psf.branches import MCPC, MST3L, SDA
from tlcore.methods.psf.rcd_plsa import RCDPLSA
from tlcore.methods.psf.tsm_dnn import TSMDNN
from tlcore.methods.remedies.alignment import CORAL, SubspaceAlignment
from tlcore.methods.remedies.dann import DANN
from tlcore.methods.remedies.reweighting import ImportanceWeighting, LabelShift
from tlcore.methods.remedies.transport import OptimalTransport
from tlcore.views import classifier, psf

FACTORISATION = psf.POWER_SET[0]
RIVAL = replace(
    classifier.VIEW,
    main=psf.VIEW.main,
    origin="A rival in the PSF-MSTL paper, built from a description alone, so it may differ from its "
    "authors' program.",
)
VIEWS = [
    replace(
        RIVAL,
        estimator=RCDPLSA,
        origin="A rival in the PSF-MSTL paper, built from its published model.",
        equations=[
            (
                r"P(w, d \mid c) = \\ \sum_{y, z} P(w \mid y, c)\, P(d \mid z, c)\, P(y, z)",
                "Each domain $c$ has its own words $w$ for a concept $y$. All domains share how concepts go "
                "with classes $z$. A source's labels fix the class of its documents $d$.",
            ),
            (
                r"P(z \mid d) \propto P(d \mid z, \text{target})\, P(z)",
                "The target's classes start from logistic regression. Expectation-maximisation then fits all "
                "domains together, and at last the target alone.",
            ),
        ],
    ),
    replace(
        RIVAL,
        estimator=MST3L,
        equations=[
            FACTORISATION,
            (
                r"\hat y_1(d) = \dots = \hat y_s(d) \;\Rightarrow\; d \text{ is labelled}",
                "Each source is factorised with the target, and labels it. Every ten iterations, the "
                "documents on which all agree count as labelled, and source documents that the target's "
                "classifier gets wrong lose half their weight.",
            ),
        ],
    ),
    replace(
        RIVAL,
        estimator=MCPC,
        equations=[
            FACTORISATION,
            (
                r"G_{\text{lesson}} = \tfrac12 \big(G_{\text{joint}} + G_{\text{separate}}\big)",
                "A joint branch has all sources merged, and a separate branch has one source. Each learns "
                "the target's classes half from itself, and half from the other kind.",
            ),
        ],
    ),
    replace(
        RIVAL,
        estimator=SDA,
        equations=[
            FACTORISATION,
            (
                r"\text{nearest} = \arg\min_s \lVert \bar x_s - \bar x_t \rVert",
                "All sources merged give the common concepts. The source whose mean document is nearest to "
                "the target's adds its own. Both serve one classifier.",
            ),
        ],
    ),
    replace(
        RIVAL,
        estimator=TSMDNN,
        equations=[
            (
                r"T_{wc} = x_w\, P(c \mid w, x), \quad \hat y = \mathrm{network}(T)",
                "A document $x$ shares each word $w$ among the concepts $c$ that suit both. Clusters of "
                "the documents serve as concepts. A neural network learns from the labelled rows, and "
                "does not adapt.",
            ),
        ],
    ),
    replace(
        classifier.VIEW,
        estimator=ImportanceWeighting,
        equations=[
            (
                r"w(x) = \frac{p_T(x)}{p_S(x)} \propto \frac{P(\text{target} \mid x)}{P(\text{source} \mid "
                "x)}",
                "A classifier learns to tell the target's rows from the sources'. A source row counts the "
                "more, the more it looks like the target's. This assumes that a row's class depends on "
                "it alike everywhere.",
            ),
            (
                r"n_\text{eff} = \Big(\sum w\Big)^2 \Big/ \sum w^2",
                "The effective sample size says how many evenly weighted rows would teach as much. When "
                "it is small, a few rows decide, and the weights do harm.",
            ),
        ],
    ),
    replace(
        classifier.VIEW,
        estimator=LabelShift,
        equations=[
            (
                r"p_T(y \mid x) \propto p_S(y \mid x)\,\frac{\pi_T(y)}{\pi_S(y)}",
                r"If each class looks the same everywhere and only the shares $\pi$ move, the sources' "
                "calibrated probabilities need only be rescaled.",
            ),
            (
                r"\pi_T(y) \leftarrow \operatorname{mean}_{x \in T}\; p_T(y \mid x)",
                "EM alternates these two lines. Each step makes the target's rows likelier: the objective "
                "is their negative log-likelihood. If the features moved too, the shares can be far off.",
            ),
        ],
    ),
    replace(
        classifier.VIEW,
        estimator=CORAL,
        equations=[
            (
                r"x \mapsto (x - \mu_S)\,C_S^{-1/2}\,C_T^{1/2} + \mu_T",
                r"Each source loses its own mean $\mu$ and covariance $C$, and gets the target's. The "
                "classifier then learns from the moved rows. A change of the class shares misleads it.",
            ),
        ],
    ),
    replace(
        classifier.VIEW,
        estimator=SubspaceAlignment,
        equations=[
            (
                r"z_S = (x - \mu_S)\,P_S P_S^\top P_T \\ z_T = (x - \mu_T)\,P_T",
                "Each domain is centred and keeps only its principal components $P$. A source's are then "
                "expressed in the target's, where the classifier works.",
            ),
        ],
    ),
    replace(
        classifier.VIEW,
        estimator=OptimalTransport,
        steps_a_second=3,
        equations=[
            (
                r"\min_\Pi \sum_{ij} \Pi_{ij} \big(\lVert x_i - x_j \rVert^2 + \varepsilon \log "
                r"\Pi_{ij}\big)",
                r"The plan $\Pi$ spreads each source row's mass over the target's rows, so that all get as "
                "much, at the least cost. Sinkhorn's iterations find it. The objective drawn is the "
                "negative of its dual.",
            ),
            (
                r"x_i \mapsto \sum_j \Pi_{ij}\,x_j \Big/ \sum_j \Pi_{ij}",
                "Each source row moves to the mean of where its mass went, and keeps its label. If the "
                "class shares differ, some rows must land in another class.",
            ),
        ],
    ),
    replace(
        classifier.VIEW,
        estimator=DANN,
        steps_a_second=10,
        equations=[
            (
                r"\min_{f,\,g}\;\max_{d}\;\; L_\text{labels}(g \circ f) - \lambda\,L_\text{domains}(d "
                r"\circ f)",
                "A hidden layer $f$ feeds two classifiers: $g$ of the label, and $d$ of the domain. The "
                "layer learns to help $g$ and to defeat $d$. The objective drawn is the label loss; a "
                "domain accuracy near 0.5 means that the domains have merged.",
            ),
        ],
    ),
]
