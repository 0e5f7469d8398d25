"""The libraries that courses use work confined. Those that are not installed are skipped.

One that the course imports is loaded before confinement, and the student's own after it.
"""

import importlib.util
import textwrap
from contextlib import closing

import pytest
from kit import code, save

from autograder.assignment import Assignment
from autograder.sandbox import requests
from autograder.sandbox.client import Sandbox
from autograder.sandbox.watchdog import Budget

pytestmark = [pytest.mark.slow, pytest.mark.linux]
SECONDS = 60
DATA = """
import numpy as np
X = np.random.default_rng(0).normal(size=(60, 3))
y = (X[:, 0] > 0).astype(int)
"""
# Each name begins with the module that it needs.
USES = {
    "sklearn clusters": """
        from sklearn.cluster import KMeans
        from sklearn.manifold import TSNE
        from sklearn.mixture import GaussianMixture
        assert set(KMeans(2).fit_predict(X)) == set(GaussianMixture(2).fit_predict(X)) == {0, 1}
        assert TSNE(perplexity=5, max_iter=250).fit_transform(X).shape == (60, 2)
    """,
    "sklearn n_jobs": """
        from sklearn.datasets import load_iris
        from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
        from sklearn.model_selection import GridSearchCV, cross_val_score
        forest = RandomForestClassifier(10, n_jobs=-1)
        assert cross_val_score(forest, *load_iris(return_X_y=True), n_jobs=-1).mean() > 0.8
        GridSearchCV(HistGradientBoostingClassifier(), {"max_iter": [2, 3]}, n_jobs=2).fit(X, y)
    """,
    "joblib": """
        from joblib import Memory, Parallel, delayed, dump, load
        for backend in ("loky", "threading", "multiprocessing"):
            assert Parallel(2, backend=backend)(delayed(abs)(n) for n in (-1, -2)) == [1, 2]
        assert load(dump(X, "x.joblib")[0]).shape == Memory("cache").cache(np.copy)(X).shape
    """,
    "xgboost": """
        from xgboost import XGBClassifier
        assert XGBClassifier(n_estimators=5, n_jobs=-1).fit(X, y).score(X, y) > 0.9
    """,
    "lightgbm": """
        from lightgbm import LGBMClassifier
        assert LGBMClassifier(n_estimators=20, min_child_samples=2).fit(X, y).score(X, y) > 0.9
    """,
    "torch": """
        import torch
        from torch.utils.data import DataLoader, TensorDataset
        model = torch.nn.Linear(3, 2)
        optimiser = torch.optim.Adam(model.parameters())
        for rows, labels in DataLoader(TensorDataset(torch.tensor(X).float(), torch.tensor(y)), 20):
            torch.nn.functional.cross_entropy(model(rows), labels).backward()
            optimiser.step()
        torch.nn.Conv2d(1, 2, 3)(torch.ones(1, 1, 8, 8)).sum().backward()
        torch.save(model.state_dict(), "model.pt")
        assert torch.load("model.pt")["bias"].shape == (2,)
    """,
    "tensorflow": """
        import tensorflow as tf
        model = tf.keras.Sequential([tf.keras.Input((3,)), tf.keras.layers.Dense(1)])
        model.compile("adam", "mse")
        model.fit(X, y, epochs=2)
        model.fit(tf.data.Dataset.from_tensor_slices((X, y)).shuffle(9).batch(8).prefetch(2))
        model.save("model.keras")
        assert tf.keras.models.load_model("model.keras").predict(X).shape == (60, 1)
    """,
    "jax": """
        import jax
        assert jax.jit(jax.grad(lambda x: x**2))(3.0) == 6
    """,
    "numba": """
        import numba
        @numba.njit(parallel=True)
        def total(n):
            found = 0
            for i in numba.prange(n):
                found += i
            return found
        assert total(5) == 10
    """,
    "statsmodels": """
        import statsmodels.api as sm
        assert "R-squared" in str(sm.OLS(y, sm.add_constant(X)).fit().summary())
    """,
    "scipy": """
        from scipy import fft, io, optimize, spatial
        io.savemat("x.mat", {"X": fft.fft2(X, workers=-1)})
        assert spatial.KDTree(X).query(X, workers=-1)[0].max() == 0
        assert optimize.linprog([1], bounds=[(2, 3)]).fun == 2
    """,
    "cvxpy": """
        import cvxpy
        x = cvxpy.Variable()
        assert round(cvxpy.Problem(cvxpy.Minimize(x**2), [x >= 2]).solve()) == 4
    """,
    "sympy": """
        import sympy
        x = sympy.Symbol("x")
        assert sympy.lambdify(x, sympy.integrate(2 * x))(3) == 9
    """,
    "networkx": """
        import networkx
        networkx.draw(graph := networkx.karate_club_graph())
        assert len(networkx.pagerank(graph)) == 34
    """,
    "nltk": """
        import nltk, pathlib
        (corpus := pathlib.Path.home() / "nltk_data/corpora/stopwords").mkdir(parents=True)
        (corpus / "english").write_text("the")
        nltk.data.path.append(str(corpus.parents[1]))
        assert nltk.corpus.stopwords.words("english") == ["the"]
        assert nltk.PorterStemmer().stem(nltk.wordpunct_tokenize("running fast")[0]) == "run"
    """,
    "gensim": """
        from gensim.models import Word2Vec
        assert Word2Vec([["a", "b"]] * 9, vector_size=4).wv["a"].shape == (4,)
    """,
    "skimage": """
        from skimage import data, filters, io
        io.imsave("a.png", data.camera())
        assert filters.sobel(io.imread("a.png")).shape == (512, 512)
    """,
    "cv2": """
        import cv2
        cv2.imwrite("a.png", cv2.GaussianBlur(np.ones((999, 999), "uint8"), (5, 5), 1))
        assert cv2.imread("a.png").shape == (999, 999, 3)
    """,
    "polars": """
        import polars
        polars.DataFrame({"x": X[:, 0], "y": y}).write_parquet("a.parquet")
        assert len(polars.scan_parquet("a.parquet").group_by("y").mean().collect()) == 2
    """,
    "pyarrow": """
        import pandas, pyarrow.parquet
        pandas.DataFrame({"y": y}).to_parquet("a.parquet")
        pandas.read_parquet("a.parquet").to_csv("a.csv")
        assert len(pandas.read_csv("a.csv", engine="pyarrow")) == 60
    """,
    "dask": """
        import dask.array
        assert dask.array.ones(100, chunks=10).sum().compute() == 100
    """,
    "geopandas": """
        import geopandas, shapely
        places = geopandas.GeoDataFrame(geometry=[shapely.Point(1, 2)], crs=4326).to_crs(3857)
        places.to_file("a.gpkg")
        assert len(geopandas.read_file("a.gpkg")) == 1
    """,
    "duckdb": """
        import duckdb
        with duckdb.connect("a.duckdb") as base:
            base.sql("create table t as select range as n from range(1000000)")
            assert base.sql("select count(distinct n % 7) from t").fetchall() == [(7,)]
        assert duckdb.sql("select 1").fetchall() == duckdb.connect().sql("select 1").fetchall()
    """,
    "sqlalchemy": """
        import pandas, sqlalchemy
        engine = sqlalchemy.create_engine("sqlite:///a.db")
        pandas.DataFrame({"y": y}).to_sql("t", engine)
        assert len(pandas.read_sql("t", engine)) == 60
    """,
    "openpyxl": """
        import openpyxl, pandas
        pandas.DataFrame(X).to_excel("a.xlsx", engine="openpyxl")
        assert len(pandas.read_excel("a.xlsx")) == 60
    """,
    "xlsxwriter": """
        import xlsxwriter, zipfile
        xlsxwriter.Workbook("a.xlsx").close()
        assert zipfile.is_zipfile("a.xlsx")
    """,
    "h5py": """
        import h5py
        with h5py.File("a.h5", "w") as file:
            file["X"] = X
        assert h5py.File("a.h5")["X"].shape == (60, 3)
    """,
    "tables": """
        import pandas, tables
        pandas.DataFrame(X).to_hdf("a.h5", key="X")
        assert len(pandas.read_hdf("a.h5")) == 60
    """,
    "netCDF4": """
        import netCDF4, xarray
        xarray.DataArray(X).to_netcdf("a.nc")
        assert xarray.open_dataarray("a.nc").shape == (60, 3)
    """,
    "lxml": """
        import bs4, lxml.etree, requests
        assert bs4.BeautifulSoup("<p>a</p>", "lxml").p.text == "a"
    """,
    "tarfile": """
        import shutil
        shutil.unpack_archive(shutil.make_archive("a", "gztar", np.random.__path__[0]), "out")
        assert open("out/__init__.py").read()
    """,
    "matplotlib": """
        import matplotlib.animation, matplotlib.pyplot as plt
        figure, ax = plt.subplots()
        for name in ("a.png", "a.pdf", "a.svg"):
            figure.savefig(name)
        assert matplotlib.animation.FuncAnimation(figure, ax.plot, 2).to_jshtml()
    """,
    "seaborn": """
        import pandas, seaborn
        assert seaborn.pairplot(pandas.DataFrame(X)).axes.shape == (3, 3)
    """,
    "plotly": """
        import plotly.express
        figure = plotly.express.scatter(x=X[:, 0], y=X[:, 1])
        figure.show()
        assert len(figure.data[0].x) == 60
    """,
    "altair": """
        import altair, pandas
        assert altair.Chart(pandas.DataFrame({"y": y})).mark_bar().encode(x="y").to_dict()
    """,
    "bokeh": """
        from bokeh.plotting import figure, output_notebook, show
        output_notebook()
        (plot := figure()).line(X[:, 0], y)
        show(plot)
    """,
    "ipywidgets": """
        import ipywidgets
        from tqdm.auto import tqdm
        assert ipywidgets.interact(lambda n: n, n=3)(sum(tqdm(range(3)))) == 3
    """,
}


def sandbox_of(root, source):
    (root / "boostlab.toml").write_text("seed = 1")
    notebook = {"cells": [code(source)], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    save(notebook, root / "source/ps/ps.ipynb")
    return closing(Sandbox(Assignment.at(root, "ps")))


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    with sandbox_of(tmp_path_factory.mktemp("bare"), "") as sandbox:
        yield sandbox


@pytest.fixture(params=USES)
def use(request):
    if not importlib.util.find_spec(request.param.split()[0]):
        pytest.skip("it is not installed")
    return DATA + textwrap.dedent(USES[request.param])


def assert_works(sandbox, source):
    step = requests.Step("a cell", 1, source, is_ours=True)
    with closing(sandbox.child()) as child:
        child.run(requests.OpenShell(), Budget(SECONDS))
        (outcome,) = child.run(requests.Execute(step, SECONDS), Budget(SECONDS))
    assert outcome.error == ""
    assert not outcome.is_refused, "a wrong answer that uses it would be held"


def test_as_the_course_s_import(use, tmp_path):
    with sandbox_of(tmp_path, use) as sandbox:
        assert_works(sandbox, use)


def test_as_the_student_s_alone(use, bare):
    assert_works(bare, use)
