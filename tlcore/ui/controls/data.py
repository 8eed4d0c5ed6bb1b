"""The controls that pick a data set and its encoder, and what a page shows when either is not at hand."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from tlcore.data.builtin.downloads import ChangedFile, DataFile
from tlcore.data.catalog import DATASETS
from tlcore.errors import InputError
from tlcore.experiments.settings import OWN
from tlcore.experiments.trial import Kind
from tlcore.features.pretrained import hub
from tlcore.features.registry import ENCODER, encoders_for
from tlcore.home import is_classroom
from tlcore.ui.forms import Form
from tlcore.ui.literal import literal, show_error
from tlcore.ui.page_table import METHOD_PAGES
from tlcore.ui.running.progress import progress_bar
from tlcore.ui.visitor import current_visitor


def choose_data(form: Form, kind: Kind, preferred: Sequence[str]) -> str:
    """Opens on the visitor's own data, or else on the first of `preferred` that is at hand."""
    own = current_visitor().own_data(kind)
    if not own and form.recall("data", None, str) == OWN:
        form.take("data")
        message = (
            "These settings are for an upload that was removed, or that a reload or a new tab left behind."
        )
        st.warning(f"{message} Upload the files again on the Data page.", icon=":material/upload_file:")
    titles = {OWN: f"Yours: {own.name}"} if own else {}
    for key in kind.datasets:
        dataset = DATASETS[key]
        if dataset.is_at_hand:
            titles[key] = dataset.title
        elif _downloadable(key):
            titles[key] = f"{dataset.title} (to download)"
    default = OWN if own else next(key for key in preferred if DATASETS[key].is_at_hand)
    chosen = form.choice("data", "Data", list(titles), default, titles.__getitem__, always=True)
    if chosen != OWN and DATASETS[chosen].file is None and form.page in METHOD_PAGES:
        real = METHOD_PAGES[form.page].real_data
        if real and (file := _downloadable(real)):
            with st.popover(f"Get real data: {DATASETS[real].title}", type="tertiary"):
                if _ask_to_download(real, file):
                    form.set(data=real)
                    st.rerun()
    return chosen


def data_options(form: Form, key: str) -> dict[str, object]:
    """The set's own settings, but for those that already have a control."""
    if key == OWN:
        return {}
    dataset = DATASETS[key]
    options = form.controls(dataset.options, dataset.defaults)
    if options.get("features") == "pretrained":
        encoders = encoders_for(dataset.kind)
        encoder = choose_encoder(form, encoders, encoders[0])
        options |= {} if encoder == encoders[0] else {"model": encoder}
    return options


def offer_download(key: str) -> None:
    if file := _downloadable(key):
        with st.container(border=True):
            if _ask_to_download(key, file):
                st.rerun()


def _downloadable(key: str) -> DataFile | None:
    """Find a set's file, if it is missing and this visitor may download it."""
    file = None if key == OWN or DATASETS[key].is_at_hand else DATASETS[key].file
    return file if file and file.url and not is_classroom() else None


def _ask_to_download(key: str, file: DataFile) -> bool:
    """Show a set's terms and its button. Tell whether it has just been downloaded."""
    st.markdown(f"**{DATASETS[key].title} is not here yet.** {literal(file.terms)}")
    is_asked = st.button("Download", type="primary", icon=":material/download:", key=f"download {key}")
    if is_asked and _download(file):
        return True
    if st.session_state.get(f"changed {file.name}") and st.button(
        "Download the changed file, unchecked", key=f"download changed {key}"
    ):
        return _download(replace(file, sha256=None))
    return False


def _download(file: DataFile) -> bool:
    try:
        with progress_bar(f"Downloading {literal(file.name)}"):
            file.download()
    except InputError as error:
        show_error(error)
        if isinstance(error, ChangedFile):
            st.session_state[f"changed {file.name}"] = True
        return False
    return True


def choose_encoder(form: Form, encoders: Sequence[str], default: str) -> str:
    def title(name: str) -> str:
        return f"{hub.ENCODERS[name].title}: {name.rpartition('/')[2]}"

    encoder = form.choice("model", ENCODER.label, encoders, default, title)
    offer_encoder(encoder)
    return encoder


def offer_encoder(name: str, revision: str | None = None) -> bool:
    """Whether it is at hand. If not, this shows the one step that gets it."""
    if hub.is_at_hand(name, revision):
        return True
    if is_classroom():
        st.info("This server does not have that pretrained encoder.")
    elif not hub.is_installed():
        st.info(literal(hub.INSTALL))
    else:
        with st.container(border=True):
            what = name if revision is None else f"{name}, of revision {revision[:8]},"
            st.markdown(
                f"**The encoder {literal(what)} is not here yet.** {literal(hub.ENCODERS[name])}, from "
                "huggingface.co. It runs on this machine, so your data stays here."
            )
            if st.button("Download the encoder", f"download {name}", icon=":material/download:"):
                _download_encoder(name, revision)
    return False


def _download_encoder(name: str, revision: str | None) -> None:
    try:
        with st.spinner("Downloading the encoder…", show_time=True):
            hub.download(name, revision)
    except InputError as error:
        show_error(error)
    else:
        st.rerun()
