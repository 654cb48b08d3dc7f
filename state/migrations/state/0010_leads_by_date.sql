-- The leads that are due are found without reading all the others.
CREATE INDEX leads_by_follow_up ON leads (json_extract(record, '$.follow_up'));
