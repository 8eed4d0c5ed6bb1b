import io
import unicodedata
import zipfile
from itertools import product

import numpy as np
import pytest
from PIL import Image

from tests.data.saving import codes
from tlcore.data import images
from tlcore.data.domains import make_task
from tlcore.data.images import image_classes, read_images
from tlcore.data.office import OFFICE_CLASSES, PICTURES_FILE, SURF_FILE, load_pictures, load_surf
from tlcore.data.readers import archives
from tlcore.errors import InputError
from tlcore.features import pictures as appearance
from tlcore.progress import reporting


def saved(picture, kind="PNG", **options):
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return buffer.getvalue()


def plain(colour):
    return saved(Image.new("RGB", (40, 30), colour))


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def written(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


FILES = {
    f"{domain}/{label}/{number}.png": plain(label)
    for domain in ("art", "photo")
    for label in ("blue", "green", "red")
    for number in range(2)
}


def read(files, **options):
    return read_images(zipped(files), **{"features": "pixels", **options})


def assert_same(data, expected):
    assert (data.X == expected.X).all()
    assert data.labels.tolist() == expected.labels.tolist()
    assert data.domains.tolist() == expected.domains.tolist()


def test_a_folder_a_zip_and_its_bytes_give_the_same_set(tmp_path):
    (tmp_path / "set.zip").write_bytes(zipped(FILES))
    shares = []
    with reporting(lambda phase, share: shares.append(share)):
        data = read_images(str(written(FILES, tmp_path / "set")), name="Mine")
    assert_same(read_images(tmp_path / "set.zip"), data)
    assert_same(read_images(zipped(FILES)), data)
    assert (data.name, data.X.shape, data.notes) == ("Mine", (12, 346), ())
    assert data.rows["file"].tolist() == list(FILES)
    assert Image.open(io.BytesIO(data.raw[0])).getpixel((5, 5)) == pytest.approx((0, 0, 255), abs=3)
    assert shares == sorted(shares) and len(shares) == len(FILES)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["set", "set.zip"]


@pytest.mark.parametrize(
    "files",
    [
        {
            "Set/": b"",
            "Set/.DS_Store": b"x",
            **{f"Set/{name}": content for name, content in FILES.items()},
            **{"__MACOSX/Set/{}/._{}".format(*name.rsplit("/", 1)): b"x" for name in FILES},
        },
        {
            "Set\\art\\": b"",
            "Set\\art\\red\\Thumbs.db": b"x",
            **{f"Set/Set/{n}".replace("/", "\\").replace("png", "PNG"): c for n, c in FILES.items()},
        },
        {f"./{name}": content for name, content in FILES.items()},
        {name.replace("/", "/images/", 1): content for name, content in FILES.items()},
    ],
    ids=["macOS", "Windows", "dot", "Office-31"],
)
def test_reads_zips_as_they_are_made(files):
    data = read(files)
    assert_same(data, read(FILES))
    assert data.notes == ()


@pytest.mark.parametrize(("form", "encoding"), [("NFD", "utf-8"), ("NFC", "cp437")], ids=["macOS", "Windows"])
def test_reads_accents_in_names_that_state_no_encoding(form, encoding):
    raw = unicodedata.normalize(form, "rosé").encode(encoding)
    stand_in = "Q" * len(raw)  # zipfile itself would mark the name as UTF-8
    archive = zipped({name.replace("red", stand_in): content for name, content in FILES.items()})
    data = read_images(archive.replace(stand_in.encode(), raw))
    assert sorted(set(data.labels)) == ["blue", "green", "rosé"]


def test_pictures_directly_in_a_domain_are_the_unlabelled_target():
    data = read({**FILES, "new/a.png": plain("red"), "new/b.png": plain("blue")}, classes=["red", "blue"])
    assert data.labels[data.domains == "new"].tolist() == [None, None]
    assert set(data.labels) == {"red", "blue", None}
    assert make_task(data).target == "new"


def test_merges_the_spellings_of_a_class():
    files = {name.replace("photo/red", "photo/Red"): content for name, content in FILES.items()}
    assert image_classes(zipped(files)) == ["blue", "green", "red"]
    assert codes(read(files)) == ["spellings-merged"]


def test_counts_what_it_leaves_out():
    cut = saved(Image.effect_noise((64, 64), 50), "JPEG")[:900]
    data = read(
        {**FILES, "cover.png": plain("red"), "art/a.txt": b"", "art/red/x.jpg": cut, "art/red/y.png": b""}
    )
    assert_same(data, read(FILES))
    assert codes(data) == ["other-files", "damaged-pictures"]
    assert all(": 2," in note.text for note in data.notes) and "art/red/x.jpg" in data.notes[1].text


def test_pictures_come_out_upright_on_white_and_at_any_depth():
    halves = np.repeat([[0, 255]], 32, axis=0).repeat(16, axis=1).astype(np.uint8)
    turned = Image.Exif()
    turned[0x0112] = 6  # "turn a quarter clockwise to view"
    black = Image.new("RGBA", (32, 32))
    black.putalpha(Image.fromarray(255 - halves))
    kinds = {
        "turned.jpg": saved(Image.fromarray(np.rot90(halves)), "JPEG", exif=turned),
        "clear.png": saved(black),
        "deep.png": saved(Image.fromarray(halves.astype(np.uint16) * 257)),
        "print.jpg": saved(Image.fromarray(halves).convert("CMYK"), "JPEG"),
        "palette.gif": saved(Image.fromarray(halves), "GIF"),
    }
    data = read({**FILES, **{f"new/{name}": content for name, content in kinds.items()}})
    assert data.features.pixel_shape == (32, 32)
    assert data.X[data.domains == "new"] == pytest.approx(np.tile(halves.ravel() / 255, (5, 1)), abs=0.03)


def test_a_dark_16_bit_picture_stays_dark():
    files = {
        f"new/{level}.png": saved(Image.fromarray(np.full((8, 8), level, np.uint16)))
        for level in (13107, 52428)
    }
    data = read({**FILES, **files})
    assert data.X[data.domains == "new"].mean(axis=1) == pytest.approx([0.2, 0.8], abs=0.01)


@pytest.mark.parametrize(("brightest", "warned"), [(1000, ["10 bits"]), (4095, ["12 bits"]), (40_000, [])])
def test_16_bit_pictures_that_use_few_bits_get_a_warning(brightest, warned):
    files = {f"new/{n}.png": saved(Image.fromarray(np.full((8, 8), n, np.uint16))) for n in (300, brightest)}
    notes = read({**FILES, **files}).notes
    assert len(notes) == len(warned) and all(
        bits in note.text for bits, note in zip(warned, notes, strict=True)
    )


@pytest.mark.parametrize(("level", "classes"), [(("Train", "val"), {"up", "down"}), (("a", "b"), {"a", "b"})])
def test_a_level_of_splits_is_passed_over_and_any_other_gets_a_warning(level, classes):
    paths = product(("lab", "field"), level, ("up", "down"))
    data = read({f"{'/'.join(path)}/1.png": saved(Image.new("RGB", (9, 9))) for path in paths})
    assert set(data.labels) == classes
    assert ("extra-level" in codes(data)) == (classes == {"a", "b"})


def test_office_caltech_under_its_public_folder_names(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "office-caltech10-images.zip", "w") as archive:
        for domain, label in product(("amazon", "caltech"), ("back_pack", "laptop_computer", "mug")):
            archive.writestr(f"office_caltech_10/{domain}/{label}/1.png", saved(Image.new("RGB", (9, 9))))
    monkeypatch.setenv("TLCORE_DATA", str(tmp_path))
    data = load_pictures(classes=["backpack", "laptop"])
    assert (data.domain_names, set(data.labels)) == (["amazon", "caltech10"], {"backpack", "laptop"})


NAMES = (
    *(
        f"cell {row + 1}, {column + 1}: {channel} {moment}"
        for row, column in np.ndindex(appearance.GRID, appearance.GRID)
        for channel in ("lightness", "green-red", "blue-yellow")
        for moment in ("mean", "spread", "skew")
    ),
    *(
        f"texture {frequency} at {angle}°: {moment}"
        for frequency in appearance.FREQUENCIES
        for angle in appearance.ORIENTATIONS
        for moment in ("mean", "spread")
    ),
    *(f"edges at {angle}°" for angle in range(0, 360, appearance.DIRECTION_STEP)),
    "no edge",
)


def features_of(pixels):
    picture = Image.fromarray(pixels.astype(np.uint8)).convert("RGB")
    return dict(zip(NAMES, appearance.colour_and_texture(picture), strict=True))


def test_colour_moments_describe_their_own_cell():
    pixels = np.full((60, 60, 3), 255)
    pixels[:12, 12:24] = [255, 0, 0]
    values = features_of(pixels)
    assert values["cell 1, 2: green-red mean"] == pytest.approx(80.1, abs=0.1)  # sRGB red in CIELAB
    assert values["cell 2, 1: green-red mean"] == pytest.approx(0, abs=0.1)
    assert values["cell 1, 2: lightness spread"] == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("angle", [0, 90])
def test_texture_and_edges_find_the_direction_of_stripes(angle):
    stripes = np.tile(127 + 127 * np.sin(2 * np.pi * 0.14 * np.arange(60)), (60, 1))
    values = features_of(stripes.T if angle else stripes)
    texture = max((name for name in values if name.startswith("texture")), key=values.get)
    edges = {name for name in values if name.startswith("edges") and values[name] > 0}
    assert texture == f"texture 0.14 at {angle}°: mean"
    assert edges == {f"edges at {angle}°", f"edges at {angle + 180}°"}


def test_decodes_once_until_a_file_changes(tmp_path):
    folder = written(FILES, tmp_path)
    first = read_images(folder)
    assert read_images(folder).raw is first.raw
    (folder / "art/blue/0.png").write_bytes(saved(Image.new("RGB", (9, 9), "white")))
    assert (read_images(folder).X[0] != first.X[0]).any()


def test_follows_linked_folders_but_not_in_a_loop(tmp_path):
    folder = written(FILES, tmp_path / "set")
    (folder / "photo").rename(tmp_path / "elsewhere")
    (folder / "photo").symlink_to(tmp_path / "elsewhere")
    (folder / "art/red/again").symlink_to(folder)
    assert read_images(folder).rows["file"].tolist() == list(FILES)


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (images, "MAX_PICTURES"),
        (images, "MAX_PICTURE_BYTES"),
        (images, "MAX_TOTAL_BYTES"),
        (images, "MAX_PICTURE_PIXELS"),
        (images, "MAX_TOTAL_PIXELS"),
        (archives, "MAX_ENTRIES"),
    ],
)
def test_checks_each_limit_before_it_decodes(module, limit, monkeypatch, tmp_path):
    monkeypatch.setattr(module, limit, 10)
    monkeypatch.setattr(images, "_content_of", lambda file: pytest.fail("a picture was decoded"))
    for source in (written(FILES, tmp_path), zipped({**FILES, limit: b""})):
        with pytest.raises(InputError, match="limit"):
            read_images(source)


def with_password(archive):
    flags = archive.index(b"PK\x01\x02") + 8
    return archive[:flags] + b"\x01" + archive[flags + 1 :]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (b"not a zip", {}, "not a zip file"),
        (zipped(FILES)[:-40], {}, "not a zip file"),
        ("no/such/folder", {}, "no folder or zip"),
        (with_password(zipped(FILES)), {}, "password"),
        (zipped(FILES, zipfile.ZIP_BZIP2), {}, "unusual compression"),
        (zipped({"a.png": plain("red")}), {}, "domain/class/file"),
        (zipped({n: c for n, c in FILES.items() if n.startswith("art")}), {}, "domain/class/file"),
        (zipped(dict.fromkeys(FILES, b"text")), {}, "could not be read: 12"),
        (zipped(FILES), {"classes": ["red", "pink"]}, "no class 'pink'"),
        (zipped(FILES), {"classes": ["red"]}, "from 2 to"),
        (zipped(FILES), {"features": "surf"}, "no features 'surf'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_names_what_is_wrong(source, options, message):
    with pytest.raises(InputError, match=message):
        read_images(source, **options)


def test_office_caltechs_two_forms_hold_the_same_objects(real_data):
    real_data(SURF_FILE.name)
    assert image_classes(real_data(PICTURES_FILE.name)) == list(OFFICE_CLASSES)
    surf, pictures = load_surf(), load_pictures(features="pixels")
    assert surf.X.shape == (2533, 800)
    assert sorted(zip(surf.domains, surf.labels, strict=True)) == sorted(
        zip(pictures.domains, pictures.labels, strict=True)
    )


def test_says_where_office_caltech_goes(monkeypatch):
    monkeypatch.delenv("TLCORE_DATA", raising=False)
    with pytest.raises(InputError, match="TLCORE_DATA"):
        load_surf()
