"""A Hayhooks pipeline that the `hayhooks` preset reads as it is."""

from hayhooks import BasePipelineWrapper
from haystack import Document, Pipeline
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
from haystack.document_stores.in_memory import InMemoryDocumentStore

TEXTS = {
    "/data/leave.pdf": "Everyone has thirty days of leave a year.",
    "/data/canteen.pdf": "The canteen serves fish on Fridays.",
    "/data/parking.pdf": "Visitors park behind the warehouse.",
}


class PipelineWrapper(BasePipelineWrapper):
    def setup(self) -> None:
        store = InMemoryDocumentStore()
        store.write_documents(
            [
                Document(content=text, meta={"file_path": path, "page_number": 1})
                for path, text in TEXTS.items()
            ]
        )
        self.pipeline = Pipeline()
        self.pipeline.add_component("retriever", InMemoryBM25Retriever(store))

    def run_api(self, question: str, top_k: int = 10) -> dict:
        documents = self.pipeline.run({"query": question, "top_k": top_k})["retriever"]["documents"]
        return {"documents": [document.to_dict() for document in documents]}
