import pytest
from data_helpers import prepare, write

from signfit.errors import InputError

FROM_ONE = "+1 1:0.5 3:2\n-1 2:4 # a remark\n-1\n"
FROM_ZERO = "+1 0:0.5 2:2\n-1 1:4\n-1\n"
FROM_ZERO_UNUSED = "+1 2:2\n-1 1:4\n-1\n"


def read(content, **keys):
    return prepare(format="libsvm", path=write("data.txt", content), **keys)


def sign_of_value(data, value):
    return data.signs[(data.features.toarray() == value).any(axis=0)].item()


@pytest.mark.parametrize("content", [FROM_ONE, FROM_ZERO, "\ufeff" + FROM_ONE.replace("\n", "\r\n")])
def test_either_base_gives_the_same_data(content):
    data = read(content, signs=["+", 0, "-"])
    assert data.features.toarray().tolist() == [[0.5, 0, 2], [0, 4, 0], [0, 0, 0]]
    assert (data.signs.tolist(), data.targets[:, 0].tolist()) == ([1, 0, -1], [1, 0, 0])


def test_an_open_base_is_asked_for():
    with pytest.raises(InputError, match="Set `index_base`"):
        read(FROM_ZERO_UNUSED, signs=["+", 0, "-"])
    assert sign_of_value(read(FROM_ZERO_UNUSED, signs=["+", 0, "-"], index_base=0), 2) == -1
    assert sign_of_value(read(FROM_ZERO_UNUSED, signs=["+", 0, "-"], index_base=1, n_features=3), 4) == 1


@pytest.mark.parametrize(("content", "base"), [(FROM_ONE, 0), (FROM_ZERO, 1), (FROM_ZERO_UNUSED, 1)])
def test_a_wrong_base_is_an_error_and_never_a_shift(content, base):
    with pytest.raises(InputError, match=r"signs: there are 3|uses the index 0"):
        read(content, signs=["+", 0, "-"], index_base=base)


@pytest.mark.parametrize("keys", [{}, {"index_base": 0}, {"index_base": 1}])
def test_signs_by_index_do_not_depend_on_the_base(keys):
    assert sign_of_value(read(FROM_ZERO_UNUSED, signs={"2": "-"}, **keys), 2) == -1


@pytest.mark.parametrize("index", ["0", "4", "x"])
def test_a_sign_for_an_index_that_the_file_lacks(index):
    with pytest.raises(InputError, match="with the indices 1 to 3"):
        read(FROM_ONE, signs={index: "+"})


@pytest.mark.parametrize(
    "signs",
    [
        "+\n0\n-\n",
        "1, 0, -1",
        "sign\n1.0e+00\n0\n−1\n",
        "3 -\n1 + # known\n",
        "index,sign\n1,1\n3,-1\n",
        "sign;index\n1;1\n-1;3",
    ],
)
def test_sign_files(signs):
    assert read(FROM_ONE, signs_file=write("signs.txt", signs)).signs.tolist() == [1, 0, -1]


@pytest.mark.parametrize("line", ["1 2:1 1:1", "1 1:nan", "1 1=2", "yes 1:2", "1 1:1,5", "1 99999999999:1"])
def test_a_faulty_line_is_named(line):
    with pytest.raises(InputError, match=r"data\.txt, line 7: "):
        read(FROM_ONE * 2 + line + "\n" + FROM_ONE)


def test_a_huge_index_is_refused():
    with pytest.raises(InputError, match="the limit is"):
        read("1 2000000000:1\n-1 1:1\n")


def test_labels():
    assert read("1 1:1\n2 1:1\n").targets[:, 0].tolist() == [0, 1]
    assert read("1 1:1\n2 1:1\n", target={"positive": 1}).targets[:, 0].tolist() == [1, 0]
    assert read("0.5 1:1\n2 1:1\n3 1:1\n").target_kind == "number"
    three = "1 1:1\n2 1:2\n3 1:3\n"
    with pytest.raises(InputError, match="classes or amounts"):
        read(three)
    data = read(three, target={"positive": 1, "negative": 3})
    assert (data.ids, data.features.toarray().tolist()) == (["1", "3"], [[1], [3]])
