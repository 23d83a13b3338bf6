"""The steps that an offer takes from a spider to the feed."""

OFFER_PIPELINES = {
    "shopbot_scrapy.pipelines.normalise.NormalisePipeline": 100,
    "shopbot_scrapy.pipelines.duplicates.DuplicatesPipeline": 200,
    "shopbot_scrapy.pipelines.history.HistoryPipeline": 250,
    "shopbot_scrapy.pipelines.relevance.RelevancePipeline": 300,
}
