"""The experiment of "Word Sense Disambiguation using Diffusion Kernel PCA": its Tables 5 and 8."""

from wsd_core.evaluation.results import Results

LABELLED = "5%,10%,30%"
# The paper's columns, each a method and its kernel.
COLUMNS = {
    "SVM Lin": "svm:kernel=linear",
    "SVM RBF": "svm:kernel=rbf",
    "SVM Dif": "svm:kernel=diffusion",
    "PCA": "kpca:kernel=linear",
    "KPCA Pol": "kpca:kernel=poly",
    "KPCA RBF": "kpca:kernel=rbf",
    "DKPCA": "dkpca",
}
TABLES = {"accuracy": "Table 5: accuracy, %", "macro_f1": "Table 8: macro F1, %"}


def paper_tables(results: Results) -> str:
    tables = []
    for figure, title in TABLES.items():
        by_term = results.terms.pivot_table(figure, ["term", "labelled"], "system", sort=False)
        for labelled, means in by_term.groupby("labelled", sort=False).mean().iterrows():
            by_term.loc[("(mean)", labelled), :] = means
        table = (100 * by_term).rename_axis(columns=None).reset_index()
        tables.append(f"{title}\n{table.to_string(index=False, float_format='{:.1f}'.format)}")
    return "\n\n".join(tables)
