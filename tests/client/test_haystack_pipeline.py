import pytest
from avs_eval_client import local
from avs_eval_client.haystack_pipeline import PipelineCaller
from avs_eval_client.replies import to_result


@pytest.fixture
def pipeline(monkeypatch):
    monkeypatch.setenv("HAYSTACK_TELEMETRY_ENABLED", "False")
    from haystack import Document, Pipeline
    from haystack.components.rankers import MetaFieldRanker
    from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
    from haystack.document_stores.in_memory import InMemoryDocumentStore

    store = InMemoryDocumentStore()
    store.write_documents(
        [
            Document(id="1", content="price price list", meta={"file_path": "/x/a.md", "year": 1}),
            Document(id="2", content="the new price", meta={"file_name": "b.md", "year": 2}),
        ]
    )
    pipeline = Pipeline()
    pipeline.add_component("a_ranker", MetaFieldRanker("year"))
    pipeline.add_component("retriever", InMemoryBM25Retriever(store))
    pipeline.connect("retriever", "a_ranker")
    return pipeline


def test_the_last_stage_gives_the_passages_also_when_a_generator_follows(pipeline):
    from haystack import Document, component
    from haystack.dataclasses import ChatMessage

    @component
    class Generator:
        @component.output_types(replies=list[ChatMessage])
        def run(self, question: str, documents: list[Document]):
            return {"replies": [ChatMessage.from_assistant(f"{question}: {documents[0].content}")]}

    pipeline.add_component("llm", Generator())
    pipeline.connect("a_ranker.documents", "llm.documents")
    result = to_result(PipelineCaller(pipeline)("price"))
    assert [passage["document"] for passage in result["retrieved"]] == ["b.md", "a.md"]
    assert result["answer"] == "price: the new price"


def test_a_pipeline_loads_from_yaml(pipeline, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "search.yaml").write_text(pipeline.dumps())
    result = to_result(local.load(str(tmp_path / "search.yaml"))("price"))
    assert [passage["chunk_id"] for passage in result["retrieved"]] == ["2", "1"]
