"""Files that are cut short, edited or of another kind must be refused, by name and cause."""

import gzip
import pickle
import re
import struct

import pytest

from swiftshap.loaders import load_model
from tests.loaders.support import MODELS, train_lightgbm

LIGHTGBM = "lightgbm-3.3.5-strings.txt"
XGBOOST = "xgboost-3.1.1-strings.json"
KEY = b"L" + struct.pack(">q", 1) + b"k"
BAD_CONTENT = {
    "empty": (b"", "empty"),
    "blank": (b" \n", "empty"),
    "table": (b"a,b\n1,2\n", "not an XGBoost, LightGBM or CatBoost model"),
    "other JSON": (b'{"a": 1}', "not an XGBoost, LightGBM or CatBoost model"),
    "JSON list": (b"[1, 2]", "not an XGBoost, LightGBM or CatBoost model"),
    "hollow": (b'{"learner": {}}', "'version' is absent"),
    "pickle": (pickle.dumps({"a": 1}), "pickle or joblib"),
    "gzip": (gzip.compress(b"tree\n"), "compressed"),
    "deep JSON": (b"[" * 200_000, "nested too deeply"),
    "deep UBJSON": ((b"{" + KEY) * 10_000, "nested too deeply"),
    "huge array": (b"{" + KEY + b"[$d#L" + struct.pack(">q", 2**60), "invalid UBJSON"),
    "negative array": (b"{" + KEY + b"[$d#L" + struct.pack(">q", -1), "invalid UBJSON"),
    "huge key": (b"{L" + struct.pack(">q", -1), "invalid UBJSON"),
    "unknown type": (b"{" + KEY + b"?}", "unknown type at byte 11"),
    "not UTF-8": (b"{" + KEY + b"S" + KEY[:-1] + b"\xff}", "invalid UBJSON"),
    "trailing data": (b"{" + KEY + b"Z} x", "more data follows"),
    "huge list": (b"{" + KEY + b"[#L" + struct.pack(">q", 2**60), "invalid UBJSON"),
}


@pytest.mark.parametrize("case", BAD_CONTENT)
def test_wrong_kind_of_file(case, tmp_path):
    content, cause = BAD_CONTENT[case]
    (tmp_path / "my.model").write_bytes(content)
    with pytest.raises(ValueError, match=f"my.model.*{cause}"):
        load_model(tmp_path / "my.model")


def test_absent_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"nowhere\.json"):
        load_model(str(tmp_path / "nowhere.json"))


@pytest.mark.parametrize("name", [XGBOOST, "xgboost-3.0.5-categorical.ubj", LIGHTGBM])
def test_truncated_file_never_loads(name):
    content = (MODELS / name).read_bytes().rstrip()
    line_ends = [match.end() for match in re.finditer(b"\n", content)]
    # Cut just here, it is the same as a whole file from LightGBM's command line.
    undetectable = re.search(b"end of parameters(\n*)|$", content)
    cuts = {*range(5, len(content), 37), *line_ends, *range(len(content) - 120, len(content))}
    for cut in cuts.difference(range(undetectable.start(1), undetectable.end(1) + 1)):
        with pytest.raises(ValueError, match="cut short"):
            load_model(content[:cut])


@pytest.mark.parametrize(
    ("name", "pattern", "replacement", "cause"),
    [
        (LIGHTGBM, r"(?s)Tree=1.*?(?=Tree=2)", "", "holds 4 trees"),
        (LIGHTGBM, r"num_leaves=12", "num_leaves=2000000000", "wrong length"),
        (LIGHTGBM, r"leaf_value=\S+ ", "leaf_value=", "leaf_value.*wrong length"),
        (LIGHTGBM, r"leaf_value=\S+", "leaf_value=abc", "leaf_value"),
        (LIGHTGBM, r"leaf_value=\S+", "leaf_value=", "leaf_value"),
        (LIGHTGBM, r"leaf_value=\S+", "leaf_value=1e999", "leaf value inf"),
        (LIGHTGBM, r"(leaf_value=.* )\S+", r"\1", "leaf_value"),
        (LIGHTGBM, r"left_child=7", "left_child=7.5", "left_child"),
        (LIGHTGBM, r"left_child=7", "left_child=" + "9" * 30, "left_child"),
        (LIGHTGBM, r"left_child=7", "left_child=11", "child is outside"),
        (LIGHTGBM, r"left_child=7", "left_child=4294967303", "left_child"),
        (LIGHTGBM, r"left_child=7", "left_child=0", "tree 0"),
        (LIGHTGBM, r"split_feature=4", "split_feature=6", "feature"),
        (LIGHTGBM, r"decision_type=9", "decision_type=13", "decision_type"),
        (LIGHTGBM, r"cat_boundaries=0 1", "cat_boundaries=0 9", "category sets"),
        (LIGHTGBM, r"per_iteration=1", "per_iteration=2000000000", "num_tree_per_iteration"),
        (LIGHTGBM, r"max_feature_idx=5", "max_feature_idx=2000000000", "feature names"),
        (XGBOOST, r'"num_trees":"5"', '"num_trees":"6"', "holds 5 trees"),
        (XGBOOST, r'"num_class":"0"', '"num_class":"2000000000"', "num_class"),
        (XGBOOST, r'"left_children":\[1,', '"left_children":[4294967297,', "left_children"),
        (XGBOOST, r'"left_children":\[1,', '"left_children":[1.5,', "left_children"),
        (XGBOOST, r'"left_children":\[1,', '"left_children":[0,', "tree 0"),
        (XGBOOST, r'"sum_hessian":\[[^,]*,', '"sum_hessian":[', "sum_hessian.*wrong length"),
        (XGBOOST, r'"categories_sizes":\[', '"categories_sizes":[9', "category sets"),
        (XGBOOST, r'"iteration_indptr":\[0,', '"iteration_indptr":[', "iteration_indptr"),
        (XGBOOST, r"reg:squarederror", "reg:future", "'reg:future' is unknown"),
        (XGBOOST, r'"version":\[3', '"version":[1', "XGBoost 1.1.1 wrote it"),
    ],
)
def test_edited_file(name, pattern, replacement, cause, tmp_path):
    text, n_edits = re.subn(pattern, replacement, (MODELS / name).read_text(), count=1)
    assert n_edits == 1
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=f"(?i){name}.*{cause}"):
        load_model(tmp_path / name)


def test_lightgbm_dump_with_a_pruned_branch():
    dump = train_lightgbm({}).dump_model()
    dump["tree_info"][0]["tree_structure"] = {"leaf_value": 0.0}
    with pytest.raises(ValueError, match="8 leaves that it claims"):
        load_model(dump)
