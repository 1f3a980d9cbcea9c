CREATE TABLE public.bam_alerts (
    id bigint NOT NULL,
    "time" bigint,
    type text,
    body text
);
CREATE TABLE public.bam_failures (
    id bigint NOT NULL,
    "time" bigint,
    input bigint,
    resubmitted bigint,
    source text,
    reason text
);
CREATE TABLE public.bam_history (
    instance bigint NOT NULL,
    step bigint NOT NULL,
    "time" bigint,
    input bigint,
    cause text,
    changes text
);
CREATE TABLE public.bam_identities (
    identity text NOT NULL
);
CREATE TABLE public.bam_inputs (
    id bigint NOT NULL,
    "time" bigint,
    clock bigint,
    replaced_by bigint,
    type text,
    origin text,
    body text
);
CREATE TABLE public.bam_instances (
    number bigint NOT NULL,
    parent bigint,
    created bigint,
    ended bigint,
    is_loaded bigint,
    changed bigint,
    context text,
    key text,
    state text
);
CREATE TABLE public.bam_notes (
    name text NOT NULL,
    value text
);
CREATE TABLE public.bam_outbox (
    id bigint NOT NULL,
    binding text,
    identity text,
    body text,
    refusal text
);
CREATE TABLE public.bam_recent (
    instance bigint NOT NULL,
    step bigint NOT NULL,
    "time" bigint,
    expires bigint,
    name text NOT NULL,
    value text
);
CREATE TABLE public.bam_released (
    "time" bigint,
    sequence text NOT NULL,
    detail text
);
CREATE TABLE public.bam_waiting (
    arrival bigint NOT NULL,
    due bigint,
    phase bigint,
    event text,
    detail text
);
CREATE TABLE public.context_thing (
    instance_id bigint NOT NULL,
    parent_id bigint,
    instance_state text,
    created_at timestamp without time zone,
    ended_at timestamp without time zone,
    read_at timestamp without time zone,
    key text,
    amount bigint,
    age double precision
);
CREATE TABLE public.event_add (
    event_id bigint NOT NULL,
    event_time timestamp without time zone,
    id text,
    part text,
    n bigint,
    x numeric,
    text text,
    at timestamp without time zone
);
CREATE TABLE public.event_alert (
    event_id bigint NOT NULL,
    event_time timestamp without time zone,
    id text,
    part text,
    n bigint,
    x numeric,
    text text,
    at timestamp without time zone
);
CREATE TABLE public.event_close (
    event_id bigint NOT NULL,
    event_time timestamp without time zone,
    id text,
    part text,
    n bigint,
    x numeric,
    text text,
    at timestamp without time zone
);
CREATE TABLE public.event_open (
    event_id bigint NOT NULL,
    event_time timestamp without time zone,
    id text,
    part text,
    n bigint,
    x numeric,
    text text,
    at timestamp without time zone
);
CREATE TABLE public.event_step (
    event_id bigint NOT NULL,
    event_time timestamp without time zone,
    id text,
    part text,
    n bigint,
    x numeric,
    text text,
    at timestamp without time zone
);
CREATE TABLE public.summary_opened (
    cell text NOT NULL COLLATE pg_catalog."C",
    grain text,
    start timestamp without time zone,
    events bigint,
    sum_n numeric
);
INSERT INTO public.bam_alerts VALUES (1, 1767603660000000, 'Alert', '{"type":"Alert","time":1767603660000000,"data":{"id":"0"}}');
INSERT INTO public.bam_alerts VALUES (2, 1767603840000000, 'Alert', '{"type":"Alert","time":1767603840000000,"data":{"id":"3"}}');
INSERT INTO public.bam_alerts VALUES (3, 1767604020000000, 'Alert', '{"type":"Alert","time":1767604020000000,"data":{"id":"6"}}');
INSERT INTO public.bam_alerts VALUES (4, 1767604200000000, 'Alert', '{"type":"Alert","time":1767604200000000,"data":{"id":"9"}}');
INSERT INTO public.bam_alerts VALUES (5, 1767604380000000, 'Alert', '{"type":"Alert","time":1767604380000000,"data":{"id":"12"}}');
INSERT INTO public.bam_alerts VALUES (6, 1767604560000000, 'Alert', '{"type":"Alert","time":1767604560000000,"data":{"id":"15"}}');
INSERT INTO public.bam_history VALUES (1, 1, 1767603600000000, 1, 'Open', '{"values":{"key":"0","amount":0,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (1, 2, 1767603660000000, NULL, 'timer late', '{"values":{},"emitted":["Alert"]}');
INSERT INTO public.bam_history VALUES (2, 3, 1767603660000000, 2, 'Open', '{"values":{"key":"1","amount":1,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (1, 4, 1767603670000000, 3, 'Close', '{"values":{"age":"PT70S"},"ended":true}');
INSERT INTO public.bam_history VALUES (2, 5, 1767603670000000, 4, 'Close', '{"values":{"age":"PT10S"},"ended":true}');
INSERT INTO public.bam_history VALUES (3, 6, 1767603720000000, 5, 'Open', '{"values":{"key":"2","amount":2,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (3, 7, 1767603730000000, 6, 'Close', '{"values":{"age":"PT10S"},"ended":true}');
INSERT INTO public.bam_history VALUES (4, 8, 1767603780000000, 7, 'Open', '{"values":{"key":"3","amount":3,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (4, 9, 1767603840000000, NULL, 'timer late', '{"values":{},"emitted":["Alert"]}');
INSERT INTO public.bam_history VALUES (5, 10, 1767603840000000, 8, 'Open', '{"values":{"key":"4","amount":4,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (4, 11, 1767603850000000, 9, 'Close', '{"values":{"age":"PT70S"},"ended":true}');
INSERT INTO public.bam_history VALUES (5, 12, 1767603850000000, 10, 'Close', '{"values":{"age":"PT10S"},"ended":true}');
INSERT INTO public.bam_history VALUES (6, 13, 1767603900000000, 11, 'Open', '{"values":{"key":"5","amount":5,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (6, 14, 1767603910000000, 12, 'Close', '{"values":{"age":"PT10S"},"ended":true}');
INSERT INTO public.bam_history VALUES (7, 15, 1767603960000000, 13, 'Open', '{"values":{"key":"6","amount":6,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (7, 16, 1767604020000000, NULL, 'timer late', '{"values":{},"emitted":["Alert"]}');
INSERT INTO public.bam_history VALUES (8, 17, 1767604020000000, 14, 'Open', '{"values":{"key":"7","amount":7,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (7, 18, 1767604030000000, 15, 'Close', '{"values":{"age":"PT70S"},"ended":true}');
INSERT INTO public.bam_history VALUES (8, 19, 1767604030000000, 16, 'Close', '{"values":{"age":"PT10S"},"ended":true}');
INSERT INTO public.bam_history VALUES (9, 20, 1767604080000000, 17, 'Open', '{"values":{"key":"8","amount":8,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (9, 21, 1767604090000000, 18, 'Close', '{"values":{"age":"PT10S"},"ended":true}');
INSERT INTO public.bam_history VALUES (10, 22, 1767604140000000, 19, 'Open', '{"values":{"key":"9","amount":9,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (10, 23, 1767604200000000, NULL, 'timer late', '{"values":{},"emitted":["Alert"]}');
INSERT INTO public.bam_history VALUES (11, 24, 1767604200000000, 20, 'Open', '{"values":{"key":"10","amount":10,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (10, 25, 1767604210000000, 21, 'Close', '{"values":{"age":"PT70S"},"ended":true}');
INSERT INTO public.bam_history VALUES (11, 26, 1767604210000000, 22, 'Close', '{"values":{"age":"PT10S"},"ended":true}');
INSERT INTO public.bam_history VALUES (12, 27, 1767604260000000, 23, 'Open', '{"values":{"key":"11","amount":11,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (12, 28, 1767604270000000, 24, 'Close', '{"values":{"age":"PT10S"},"ended":true}');
INSERT INTO public.bam_history VALUES (13, 29, 1767604320000000, 25, 'Open', '{"values":{"key":"12","amount":12,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (13, 30, 1767604380000000, NULL, 'timer late', '{"values":{},"emitted":["Alert"]}');
INSERT INTO public.bam_history VALUES (14, 31, 1767604380000000, 26, 'Open', '{"values":{"key":"13","amount":13,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (13, 32, 1767604390000000, 27, 'Close', '{"values":{"age":"PT70S"},"ended":true}');
INSERT INTO public.bam_history VALUES (14, 33, 1767604390000000, 28, 'Close', '{"values":{"age":"PT10S"},"ended":true}');
INSERT INTO public.bam_history VALUES (15, 34, 1767604440000000, 29, 'Open', '{"values":{"key":"14","amount":14,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (15, 35, 1767604450000000, 30, 'Close', '{"values":{"age":"PT10S"},"ended":true}');
INSERT INTO public.bam_history VALUES (16, 36, 1767604500000000, 31, 'Open', '{"values":{"key":"15","amount":15,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (16, 37, 1767604560000000, NULL, 'timer late', '{"values":{},"emitted":["Alert"]}');
INSERT INTO public.bam_history VALUES (17, 38, 1767604560000000, 32, 'Open', '{"values":{"key":"16","amount":16,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (16, 39, 1767604570000000, 33, 'Close', '{"values":{"age":"PT70S"},"ended":true}');
INSERT INTO public.bam_history VALUES (17, 40, 1767604570000000, 34, 'Close', '{"values":{"age":"PT10S"},"ended":true}');
INSERT INTO public.bam_history VALUES (18, 41, 1767604620000000, 35, 'Open', '{"values":{"key":"17","amount":17,"age":"P0D"},"created":true}');
INSERT INTO public.bam_history VALUES (18, 42, 1767604630000000, 36, 'Close', '{"values":{"age":"PT10S"},"ended":true}');
INSERT INTO public.bam_history VALUES (19, 43, 1767604680000000, 37, 'Open', '{"values":{"key":"18","amount":18,"age":"P0D"},"created":true}');
INSERT INTO public.bam_identities VALUES ('["","Open 0"]');
INSERT INTO public.bam_identities VALUES ('["","Open 1"]');
INSERT INTO public.bam_identities VALUES ('["","Close 0"]');
INSERT INTO public.bam_identities VALUES ('["","Close 1"]');
INSERT INTO public.bam_identities VALUES ('["","Open 2"]');
INSERT INTO public.bam_identities VALUES ('["","Close 2"]');
INSERT INTO public.bam_identities VALUES ('["","Open 3"]');
INSERT INTO public.bam_identities VALUES ('["","Open 4"]');
INSERT INTO public.bam_identities VALUES ('["","Close 3"]');
INSERT INTO public.bam_identities VALUES ('["","Close 4"]');
INSERT INTO public.bam_identities VALUES ('["","Open 5"]');
INSERT INTO public.bam_identities VALUES ('["","Close 5"]');
INSERT INTO public.bam_identities VALUES ('["","Open 6"]');
INSERT INTO public.bam_identities VALUES ('["","Open 7"]');
INSERT INTO public.bam_identities VALUES ('["","Close 6"]');
INSERT INTO public.bam_identities VALUES ('["","Close 7"]');
INSERT INTO public.bam_identities VALUES ('["","Open 8"]');
INSERT INTO public.bam_identities VALUES ('["","Close 8"]');
INSERT INTO public.bam_identities VALUES ('["","Open 9"]');
INSERT INTO public.bam_identities VALUES ('["","Open 10"]');
INSERT INTO public.bam_identities VALUES ('["","Close 9"]');
INSERT INTO public.bam_identities VALUES ('["","Close 10"]');
INSERT INTO public.bam_identities VALUES ('["","Open 11"]');
INSERT INTO public.bam_identities VALUES ('["","Close 11"]');
INSERT INTO public.bam_identities VALUES ('["","Open 12"]');
INSERT INTO public.bam_identities VALUES ('["","Open 13"]');
INSERT INTO public.bam_identities VALUES ('["","Close 12"]');
INSERT INTO public.bam_identities VALUES ('["","Close 13"]');
INSERT INTO public.bam_identities VALUES ('["","Open 14"]');
INSERT INTO public.bam_identities VALUES ('["","Close 14"]');
INSERT INTO public.bam_inputs VALUES (11, 1767603900000000, NULL, NULL, 'Open', NULL, '{"type":"Open","time":1767603900000000,"data":{"id":"5","n":5},"extra":{"predefinedData":{"globalInstanceId":"Open 5"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (12, 1767603910000000, NULL, NULL, 'Close', NULL, '{"type":"Close","time":1767603910000000,"data":{"id":"5"},"extra":{"predefinedData":{"globalInstanceId":"Close 5"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (13, 1767603960000000, NULL, NULL, 'Open', NULL, '{"type":"Open","time":1767603960000000,"data":{"id":"6","n":6},"extra":{"predefinedData":{"globalInstanceId":"Open 6"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (14, 1767604020000000, NULL, NULL, 'Open', NULL, '{"type":"Open","time":1767604020000000,"data":{"id":"7","n":7},"extra":{"predefinedData":{"globalInstanceId":"Open 7"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (15, 1767604030000000, NULL, NULL, 'Close', NULL, '{"type":"Close","time":1767604030000000,"data":{"id":"6"},"extra":{"predefinedData":{"globalInstanceId":"Close 6"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (16, 1767604030000000, NULL, NULL, 'Close', NULL, '{"type":"Close","time":1767604030000000,"data":{"id":"7"},"extra":{"predefinedData":{"globalInstanceId":"Close 7"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (17, 1767604080000000, NULL, NULL, 'Open', NULL, '{"type":"Open","time":1767604080000000,"data":{"id":"8","n":8},"extra":{"predefinedData":{"globalInstanceId":"Open 8"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (18, 1767604090000000, NULL, NULL, 'Close', NULL, '{"type":"Close","time":1767604090000000,"data":{"id":"8"},"extra":{"predefinedData":{"globalInstanceId":"Close 8"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (19, 1767604140000000, NULL, NULL, 'Open', NULL, '{"type":"Open","time":1767604140000000,"data":{"id":"9","n":9},"extra":{"predefinedData":{"globalInstanceId":"Open 9"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (20, 1767604200000000, NULL, NULL, 'Open', NULL, '{"type":"Open","time":1767604200000000,"data":{"id":"10","n":10},"extra":{"predefinedData":{"globalInstanceId":"Open 10"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (21, 1767604210000000, NULL, NULL, 'Close', NULL, '{"type":"Close","time":1767604210000000,"data":{"id":"9"},"extra":{"predefinedData":{"globalInstanceId":"Close 9"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (22, 1767604210000000, NULL, NULL, 'Close', NULL, '{"type":"Close","time":1767604210000000,"data":{"id":"10"},"extra":{"predefinedData":{"globalInstanceId":"Close 10"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (23, 1767604260000000, NULL, NULL, 'Open', NULL, '{"type":"Open","time":1767604260000000,"data":{"id":"11","n":11},"extra":{"predefinedData":{"globalInstanceId":"Open 11"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (24, 1767604270000000, NULL, NULL, 'Close', NULL, '{"type":"Close","time":1767604270000000,"data":{"id":"11"},"extra":{"predefinedData":{"globalInstanceId":"Close 11"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (25, 1767604320000000, NULL, NULL, 'Open', NULL, '{"type":"Open","time":1767604320000000,"data":{"id":"12","n":12},"extra":{"predefinedData":{"globalInstanceId":"Open 12"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (26, 1767604380000000, NULL, NULL, 'Open', NULL, '{"type":"Open","time":1767604380000000,"data":{"id":"13","n":13},"extra":{"predefinedData":{"globalInstanceId":"Open 13"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (27, 1767604390000000, NULL, NULL, 'Close', NULL, '{"type":"Close","time":1767604390000000,"data":{"id":"12"},"extra":{"predefinedData":{"globalInstanceId":"Close 12"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (28, 1767604390000000, NULL, NULL, 'Close', NULL, '{"type":"Close","time":1767604390000000,"data":{"id":"13"},"extra":{"predefinedData":{"globalInstanceId":"Close 13"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (29, 1767604440000000, NULL, NULL, 'Open', NULL, '{"type":"Open","time":1767604440000000,"data":{"id":"14","n":14},"extra":{"predefinedData":{"globalInstanceId":"Open 14"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (30, 1767604450000000, NULL, NULL, 'Close', NULL, '{"type":"Close","time":1767604450000000,"data":{"id":"14"},"extra":{"predefinedData":{"globalInstanceId":"Close 14"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (31, 1767604500000000, NULL, NULL, 'Open', 'log.jsonl:1', '{"type":"Open","time":1767604500000000,"data":{"id":"15","n":15},"extra":{"predefinedData":{"globalInstanceId":"Open 15"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (32, 1767604560000000, NULL, NULL, 'Open', 'log.jsonl:2', '{"type":"Open","time":1767604560000000,"data":{"id":"16","n":16},"extra":{"predefinedData":{"globalInstanceId":"Open 16"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (33, 1767604570000000, NULL, NULL, 'Close', 'log.jsonl:3', '{"type":"Close","time":1767604570000000,"data":{"id":"15"},"extra":{"predefinedData":{"globalInstanceId":"Close 15"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (34, 1767604570000000, NULL, NULL, 'Close', 'log.jsonl:4', '{"type":"Close","time":1767604570000000,"data":{"id":"16"},"extra":{"predefinedData":{"globalInstanceId":"Close 16"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (35, 1767604620000000, NULL, NULL, 'Open', 'log.jsonl:5', '{"type":"Open","time":1767604620000000,"data":{"id":"17","n":17},"extra":{"predefinedData":{"globalInstanceId":"Open 17"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (36, 1767604630000000, NULL, NULL, 'Close', 'log.jsonl:6', '{"type":"Close","time":1767604630000000,"data":{"id":"17"},"extra":{"predefinedData":{"globalInstanceId":"Close 17"},"propertyData":null}}');
INSERT INTO public.bam_inputs VALUES (37, 1767604680000000, NULL, NULL, 'Open', 'log.jsonl:7', '{"type":"Open","time":1767604680000000,"data":{"id":"18","n":18},"extra":{"predefinedData":{"globalInstanceId":"Open 18"},"propertyData":null}}');
INSERT INTO public.bam_instances VALUES (15, NULL, 1767604440000000, 1767604450000000, 1, 2, 'Thing', '[''14'']', '[["14"],{"key":"14","amount":14,"age":["PT10S"],"late/4921877a":["2026-01-05T09:15:00Z","ahead","2026-01-05T09:15:00Z"]}]');
INSERT INTO public.bam_instances VALUES (14, NULL, 1767604380000000, 1767604390000000, 1, 2, 'Thing', '[''13'']', '[["13"],{"key":"13","amount":13,"age":["PT10S"],"late/4921877a":["2026-01-05T09:14:00Z","ahead","2026-01-05T09:14:00Z"]}]');
INSERT INTO public.bam_instances VALUES (3, NULL, 1767603720000000, 1767603730000000, 0, 2, 'Thing', '[''2'']', '[["2"],{"key":"2","amount":2,"age":["PT10S"],"late/4921877a":["2026-01-05T09:03:00Z","ahead","2026-01-05T09:03:00Z"]}]');
INSERT INTO public.bam_instances VALUES (12, NULL, 1767604260000000, 1767604270000000, 0, 2, 'Thing', '[''11'']', '[["11"],{"key":"11","amount":11,"age":["PT10S"],"late/4921877a":["2026-01-05T09:12:00Z","ahead","2026-01-05T09:12:00Z"]}]');
INSERT INTO public.bam_instances VALUES (9, NULL, 1767604080000000, 1767604090000000, 0, 2, 'Thing', '[''8'']', '[["8"],{"key":"8","amount":8,"age":["PT10S"],"late/4921877a":["2026-01-05T09:09:00Z","ahead","2026-01-05T09:09:00Z"]}]');
INSERT INTO public.bam_instances VALUES (6, NULL, 1767603900000000, 1767603910000000, 0, 2, 'Thing', '[''5'']', '[["5"],{"key":"5","amount":5,"age":["PT10S"],"late/4921877a":["2026-01-05T09:06:00Z","ahead","2026-01-05T09:06:00Z"]}]');
INSERT INTO public.bam_instances VALUES (8, NULL, 1767604020000000, 1767604030000000, 0, 2, 'Thing', '[''7'']', '[["7"],{"key":"7","amount":7,"age":["PT10S"],"late/4921877a":["2026-01-05T09:08:00Z","ahead","2026-01-05T09:08:00Z"]}]');
INSERT INTO public.bam_instances VALUES (13, NULL, 1767604320000000, 1767604390000000, 0, 2, 'Thing', '[''12'']', '[["12"],{"key":"12","amount":12,"age":["PT70S"],"late/4921877a":["2026-01-05T09:13:00Z","tested",null]}]');
INSERT INTO public.bam_instances VALUES (10, NULL, 1767604140000000, 1767604210000000, 0, 2, 'Thing', '[''9'']', '[["9"],{"key":"9","amount":9,"age":["PT70S"],"late/4921877a":["2026-01-05T09:10:00Z","tested",null]}]');
INSERT INTO public.bam_instances VALUES (2, NULL, 1767603660000000, 1767603670000000, 0, 2, 'Thing', '[''1'']', '[["1"],{"key":"1","amount":1,"age":["PT10S"],"late/4921877a":["2026-01-05T09:02:00Z","ahead","2026-01-05T09:02:00Z"]}]');
INSERT INTO public.bam_instances VALUES (7, NULL, 1767603960000000, 1767604030000000, 0, 2, 'Thing', '[''6'']', '[["6"],{"key":"6","amount":6,"age":["PT70S"],"late/4921877a":["2026-01-05T09:07:00Z","tested",null]}]');
INSERT INTO public.bam_instances VALUES (1, NULL, 1767603600000000, 1767603670000000, 0, 2, 'Thing', '[''0'']', '[["0"],{"key":"0","amount":0,"age":["PT70S"],"late/4921877a":["2026-01-05T09:01:00Z","tested",null]}]');
INSERT INTO public.bam_instances VALUES (4, NULL, 1767603780000000, 1767603850000000, 0, 2, 'Thing', '[''3'']', '[["3"],{"key":"3","amount":3,"age":["PT70S"],"late/4921877a":["2026-01-05T09:04:00Z","tested",null]}]');
INSERT INTO public.bam_instances VALUES (11, NULL, 1767604200000000, 1767604210000000, 0, 2, 'Thing', '[''10'']', '[["10"],{"key":"10","amount":10,"age":["PT10S"],"late/4921877a":["2026-01-05T09:11:00Z","ahead","2026-01-05T09:11:00Z"]}]');
INSERT INTO public.bam_instances VALUES (5, NULL, 1767603840000000, 1767603850000000, 0, 2, 'Thing', '[''4'']', '[["4"],{"key":"4","amount":4,"age":["PT10S"],"late/4921877a":["2026-01-05T09:05:00Z","ahead","2026-01-05T09:05:00Z"]}]');
INSERT INTO public.bam_instances VALUES (18, NULL, 1767604620000000, 1767604630000000, 1, 3, 'Thing', '[''17'']', '[["17"],{"key":"17","amount":17,"age":["PT10S"],"late/4921877a":["2026-01-05T09:18:00Z","ahead","2026-01-05T09:18:00Z"]}]');
INSERT INTO public.bam_instances VALUES (19, NULL, 1767604680000000, NULL, 1, 3, 'Thing', '[''18'']', '[["18"],{"key":"18","amount":18,"age":["P0D","2026-01-05T09:18:00Z"],"late/4921877a":["2026-01-05T09:19:00Z","ahead","2026-01-05T09:19:00Z"]}]');
INSERT INTO public.bam_instances VALUES (16, NULL, 1767604500000000, 1767604570000000, 1, 3, 'Thing', '[''15'']', '[["15"],{"key":"15","amount":15,"age":["PT70S"],"late/4921877a":["2026-01-05T09:16:00Z","tested",null]}]');
INSERT INTO public.bam_instances VALUES (17, NULL, 1767604560000000, 1767604570000000, 1, 3, 'Thing', '[''16'']', '[["16"],{"key":"16","amount":16,"age":["PT10S"],"late/4921877a":["2026-01-05T09:17:00Z","ahead","2026-01-05T09:17:00Z"]}]');
INSERT INTO public.bam_notes VALUES ('version', '2');
INSERT INTO public.bam_notes VALUES ('inbound_bindings', '{}');
INSERT INTO public.bam_notes VALUES ('outbound_bindings', '{}');
INSERT INTO public.bam_notes VALUES ('model', '{"shape":{"Thing":{"parent":"","keys":["key"],"members":{"key":"a string","amount":"an integer","age":"a stopwatch","late":"a trigger","done":"a trigger"}},"All":{"parent":"","keys":[],"members":{}}},"digest":"e73cd74ea8d83dd5450daac59734747a5e5f55081a4c2bd9a58ff91365e827cc","wall":false}');
INSERT INTO public.bam_notes VALUES ('table event_open', '[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO public.bam_notes VALUES ('table event_step', '[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO public.bam_notes VALUES ('table event_close', '[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO public.bam_notes VALUES ('table event_add', '[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO public.bam_notes VALUES ('table event_alert', '[[["event_id","integer"],["event_time","dateTime"],["id","string"],["part","string"],["n","integer"],["x","decimal"],["text","string"],["at","dateTime"]],null]');
INSERT INTO public.bam_notes VALUES ('table context_thing', '[[["instance_id","integer"],["parent_id","integer"],["instance_state","string"],["created_at","dateTime"],["ended_at","dateTime"],["read_at","dateTime"],["key","string"],["amount","integer"],["age","duration"]],null]');
INSERT INTO public.bam_notes VALUES ('table summary_opened', '[[["cell","string"],["grain","string"],["start","dateTime"],["events","integer"],["sum_n","decimal"]],["Open","","UTC"]]');
INSERT INTO public.bam_notes VALUES ('kpi_digests', '{"mean_age":[13,430000000],"total":[13,78]}');
INSERT INTO public.bam_notes VALUES ('purged', '10');
INSERT INTO public.bam_notes VALUES ('positions', '{"log":{"file":2376631,"offset":693,"line":8,"header":null,"head":"2c05f299886b72d21be7b3ed29bce1f557c99ebe95457ea08c96887fda04ffed"}}');
INSERT INTO public.bam_notes VALUES ('kpi_history', '[[{"$dateTime":"2026-01-05T09:00:00+00:00"},{"total":{"$decimal":"0"},"mean_age":{"$microseconds":0}}],[{"$dateTime":"2026-01-05T09:00:15+00:00"},{"total":{"$decimal":"0"},"mean_age":{"$microseconds":15000000}}],[{"$dateTime":"2026-01-05T09:00:30+00:00"},{"total":{"$decimal":"0"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:00:45+00:00"},{"total":{"$decimal":"0"},"mean_age":{"$microseconds":45000000}}],[{"$dateTime":"2026-01-05T09:01:00+00:00"},{"total":{"$decimal":"1"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:01:15+00:00"},{"total":{"$decimal":"1"},"mean_age":{"$microseconds":40000000}}],[{"$dateTime":"2026-01-05T09:01:30+00:00"},{"total":{"$decimal":"1"},"mean_age":{"$microseconds":40000000}}],[{"$dateTime":"2026-01-05T09:01:45+00:00"},{"total":{"$decimal":"1"},"mean_age":{"$microseconds":40000000}}],[{"$dateTime":"2026-01-05T09:02:00+00:00"},{"total":{"$decimal":"3"},"mean_age":{"$microseconds":26666667}}],[{"$dateTime":"2026-01-05T09:02:15+00:00"},{"total":{"$decimal":"3"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:02:30+00:00"},{"total":{"$decimal":"3"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:02:45+00:00"},{"total":{"$decimal":"3"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:03:00+00:00"},{"total":{"$decimal":"6"},"mean_age":{"$microseconds":22500000}}],[{"$dateTime":"2026-01-05T09:03:15+00:00"},{"total":{"$decimal":"6"},"mean_age":{"$microseconds":26250000}}],[{"$dateTime":"2026-01-05T09:03:30+00:00"},{"total":{"$decimal":"6"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:03:45+00:00"},{"total":{"$decimal":"6"},"mean_age":{"$microseconds":33750000}}],[{"$dateTime":"2026-01-05T09:04:00+00:00"},{"total":{"$decimal":"10"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:04:15+00:00"},{"total":{"$decimal":"10"},"mean_age":{"$microseconds":34000000}}],[{"$dateTime":"2026-01-05T09:04:30+00:00"},{"total":{"$decimal":"10"},"mean_age":{"$microseconds":34000000}}],[{"$dateTime":"2026-01-05T09:04:45+00:00"},{"total":{"$decimal":"10"},"mean_age":{"$microseconds":34000000}}],[{"$dateTime":"2026-01-05T09:05:00+00:00"},{"total":{"$decimal":"15"},"mean_age":{"$microseconds":28333333}}],[{"$dateTime":"2026-01-05T09:05:15+00:00"},{"total":{"$decimal":"15"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:05:30+00:00"},{"total":{"$decimal":"15"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:05:45+00:00"},{"total":{"$decimal":"15"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:06:00+00:00"},{"total":{"$decimal":"21"},"mean_age":{"$microseconds":25714286}}],[{"$dateTime":"2026-01-05T09:06:15+00:00"},{"total":{"$decimal":"21"},"mean_age":{"$microseconds":27857143}}],[{"$dateTime":"2026-01-05T09:06:30+00:00"},{"total":{"$decimal":"21"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:06:45+00:00"},{"total":{"$decimal":"21"},"mean_age":{"$microseconds":32142857}}],[{"$dateTime":"2026-01-05T09:07:00+00:00"},{"total":{"$decimal":"28"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:07:15+00:00"},{"total":{"$decimal":"28"},"mean_age":{"$microseconds":32500000}}],[{"$dateTime":"2026-01-05T09:07:30+00:00"},{"total":{"$decimal":"28"},"mean_age":{"$microseconds":32500000}}],[{"$dateTime":"2026-01-05T09:07:45+00:00"},{"total":{"$decimal":"28"},"mean_age":{"$microseconds":32500000}}],[{"$dateTime":"2026-01-05T09:08:00+00:00"},{"total":{"$decimal":"36"},"mean_age":{"$microseconds":28888889}}],[{"$dateTime":"2026-01-05T09:08:15+00:00"},{"total":{"$decimal":"36"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:08:30+00:00"},{"total":{"$decimal":"36"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:08:45+00:00"},{"total":{"$decimal":"36"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:09:00+00:00"},{"total":{"$decimal":"45"},"mean_age":{"$microseconds":27000000}}],[{"$dateTime":"2026-01-05T09:09:15+00:00"},{"total":{"$decimal":"45"},"mean_age":{"$microseconds":28500000}}],[{"$dateTime":"2026-01-05T09:09:30+00:00"},{"total":{"$decimal":"45"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:09:45+00:00"},{"total":{"$decimal":"45"},"mean_age":{"$microseconds":31500000}}],[{"$dateTime":"2026-01-05T09:10:00+00:00"},{"total":{"$decimal":"55"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:10:15+00:00"},{"total":{"$decimal":"55"},"mean_age":{"$microseconds":31818182}}],[{"$dateTime":"2026-01-05T09:10:30+00:00"},{"total":{"$decimal":"55"},"mean_age":{"$microseconds":31818182}}],[{"$dateTime":"2026-01-05T09:10:45+00:00"},{"total":{"$decimal":"55"},"mean_age":{"$microseconds":31818182}}],[{"$dateTime":"2026-01-05T09:11:00+00:00"},{"total":{"$decimal":"66"},"mean_age":{"$microseconds":29166667}}],[{"$dateTime":"2026-01-05T09:11:15+00:00"},{"total":{"$decimal":"66"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:11:30+00:00"},{"total":{"$decimal":"66"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:11:45+00:00"},{"total":{"$decimal":"66"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:12:00+00:00"},{"total":{"$decimal":"78"},"mean_age":{"$microseconds":27692308}}],[{"$dateTime":"2026-01-05T09:12:15+00:00"},{"total":{"$decimal":"78"},"mean_age":{"$microseconds":28846154}}],[{"$dateTime":"2026-01-05T09:12:30+00:00"},{"total":{"$decimal":"78"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:12:45+00:00"},{"total":{"$decimal":"78"},"mean_age":{"$microseconds":31153846}}],[{"$dateTime":"2026-01-05T09:13:00+00:00"},{"total":{"$decimal":"91"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:13:15+00:00"},{"total":{"$decimal":"91"},"mean_age":{"$microseconds":31428571}}],[{"$dateTime":"2026-01-05T09:13:30+00:00"},{"total":{"$decimal":"91"},"mean_age":{"$microseconds":31428571}}],[{"$dateTime":"2026-01-05T09:13:45+00:00"},{"total":{"$decimal":"91"},"mean_age":{"$microseconds":31428571}}],[{"$dateTime":"2026-01-05T09:14:00+00:00"},{"total":{"$decimal":"105"},"mean_age":{"$microseconds":29333333}}],[{"$dateTime":"2026-01-05T09:14:15+00:00"},{"total":{"$decimal":"105"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:14:30+00:00"},{"total":{"$decimal":"105"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:14:45+00:00"},{"total":{"$decimal":"105"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:15:00+00:00"},{"total":{"$decimal":"120"},"mean_age":{"$microseconds":28125000}}],[{"$dateTime":"2026-01-05T09:15:15+00:00"},{"total":{"$decimal":"120"},"mean_age":{"$microseconds":29062500}}],[{"$dateTime":"2026-01-05T09:15:30+00:00"},{"total":{"$decimal":"120"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:15:45+00:00"},{"total":{"$decimal":"120"},"mean_age":{"$microseconds":30937500}}],[{"$dateTime":"2026-01-05T09:16:00+00:00"},{"total":{"$decimal":"136"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:16:15+00:00"},{"total":{"$decimal":"136"},"mean_age":{"$microseconds":31176471}}],[{"$dateTime":"2026-01-05T09:16:30+00:00"},{"total":{"$decimal":"136"},"mean_age":{"$microseconds":31176471}}],[{"$dateTime":"2026-01-05T09:16:45+00:00"},{"total":{"$decimal":"136"},"mean_age":{"$microseconds":31176471}}],[{"$dateTime":"2026-01-05T09:17:00+00:00"},{"total":{"$decimal":"153"},"mean_age":{"$microseconds":29444444}}],[{"$dateTime":"2026-01-05T09:17:15+00:00"},{"total":{"$decimal":"153"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:17:30+00:00"},{"total":{"$decimal":"153"},"mean_age":{"$microseconds":30000000}}],[{"$dateTime":"2026-01-05T09:17:45+00:00"},{"total":{"$decimal":"153"},"mean_age":{"$microseconds":30000000}}]]');
INSERT INTO public.bam_notes VALUES ('engine', '{"clock":{"$dateTime":"2026-01-05T09:18:00+00:00"},"started":{"$dateTime":"2026-01-05T09:00:00+00:00"},"admitted":19,"tally":[0,0,0,0,0,0,0,0,37,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],"kpi_contexts":"{\"All\":{}}"}');
INSERT INTO public.bam_notes VALUES ('counts', '{"inputs":37,"commits":3,"steps":43,"alerts":6,"failures":0,"retired":13}');
INSERT INTO public.bam_notes VALUES ('published', '{"event_open":37,"event_step":37,"event_close":37,"event_add":37,"event_alert":37,"context_thing":3,"summary_opened":37}');
INSERT INTO public.context_thing VALUES (15, NULL, 'ended', '2026-01-05 09:14:00', '2026-01-05 09:14:10', '2026-01-05 09:14:10', '14', 14, 10);
INSERT INTO public.context_thing VALUES (14, NULL, 'ended', '2026-01-05 09:13:00', '2026-01-05 09:13:10', '2026-01-05 09:14:10', '13', 13, 10);
INSERT INTO public.context_thing VALUES (3, NULL, 'ended', '2026-01-05 09:02:00', '2026-01-05 09:02:10', '2026-01-05 09:14:10', '2', 2, 10);
INSERT INTO public.context_thing VALUES (12, NULL, 'ended', '2026-01-05 09:11:00', '2026-01-05 09:11:10', '2026-01-05 09:14:10', '11', 11, 10);
INSERT INTO public.context_thing VALUES (9, NULL, 'ended', '2026-01-05 09:08:00', '2026-01-05 09:08:10', '2026-01-05 09:14:10', '8', 8, 10);
INSERT INTO public.context_thing VALUES (6, NULL, 'ended', '2026-01-05 09:05:00', '2026-01-05 09:05:10', '2026-01-05 09:14:10', '5', 5, 10);
INSERT INTO public.context_thing VALUES (8, NULL, 'ended', '2026-01-05 09:07:00', '2026-01-05 09:07:10', '2026-01-05 09:14:10', '7', 7, 10);
INSERT INTO public.context_thing VALUES (13, NULL, 'ended', '2026-01-05 09:12:00', '2026-01-05 09:13:10', '2026-01-05 09:14:10', '12', 12, 70);
INSERT INTO public.context_thing VALUES (10, NULL, 'ended', '2026-01-05 09:09:00', '2026-01-05 09:10:10', '2026-01-05 09:14:10', '9', 9, 70);
INSERT INTO public.context_thing VALUES (2, NULL, 'ended', '2026-01-05 09:01:00', '2026-01-05 09:01:10', '2026-01-05 09:14:10', '1', 1, 10);
INSERT INTO public.context_thing VALUES (7, NULL, 'ended', '2026-01-05 09:06:00', '2026-01-05 09:07:10', '2026-01-05 09:14:10', '6', 6, 70);
INSERT INTO public.context_thing VALUES (1, NULL, 'ended', '2026-01-05 09:00:00', '2026-01-05 09:01:10', '2026-01-05 09:14:10', '0', 0, 70);
INSERT INTO public.context_thing VALUES (4, NULL, 'ended', '2026-01-05 09:03:00', '2026-01-05 09:04:10', '2026-01-05 09:14:10', '3', 3, 70);
INSERT INTO public.context_thing VALUES (11, NULL, 'ended', '2026-01-05 09:10:00', '2026-01-05 09:10:10', '2026-01-05 09:14:10', '10', 10, 10);
INSERT INTO public.context_thing VALUES (5, NULL, 'ended', '2026-01-05 09:04:00', '2026-01-05 09:04:10', '2026-01-05 09:14:10', '4', 4, 10);
INSERT INTO public.context_thing VALUES (18, NULL, 'ended', '2026-01-05 09:17:00', '2026-01-05 09:17:10', '2026-01-05 09:18:00', '17', 17, 10);
INSERT INTO public.context_thing VALUES (19, NULL, 'active', '2026-01-05 09:18:00', NULL, '2026-01-05 09:18:00', '18', 18, 0);
INSERT INTO public.context_thing VALUES (16, NULL, 'ended', '2026-01-05 09:15:00', '2026-01-05 09:16:10', '2026-01-05 09:18:00', '15', 15, 70);
INSERT INTO public.context_thing VALUES (17, NULL, 'ended', '2026-01-05 09:16:00', '2026-01-05 09:16:10', '2026-01-05 09:18:00', '16', 16, 10);
INSERT INTO public.event_close VALUES (12, '2026-01-05 09:05:10', '5', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_close VALUES (15, '2026-01-05 09:07:10', '6', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_close VALUES (16, '2026-01-05 09:07:10', '7', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_close VALUES (18, '2026-01-05 09:08:10', '8', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_close VALUES (21, '2026-01-05 09:10:10', '9', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_close VALUES (22, '2026-01-05 09:10:10', '10', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_close VALUES (24, '2026-01-05 09:11:10', '11', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_close VALUES (27, '2026-01-05 09:13:10', '12', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_close VALUES (28, '2026-01-05 09:13:10', '13', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_close VALUES (30, '2026-01-05 09:14:10', '14', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_close VALUES (33, '2026-01-05 09:16:10', '15', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_close VALUES (34, '2026-01-05 09:16:10', '16', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_close VALUES (36, '2026-01-05 09:17:10', '17', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_open VALUES (11, '2026-01-05 09:05:00', '5', NULL, 5, NULL, NULL, NULL);
INSERT INTO public.event_open VALUES (13, '2026-01-05 09:06:00', '6', NULL, 6, NULL, NULL, NULL);
INSERT INTO public.event_open VALUES (14, '2026-01-05 09:07:00', '7', NULL, 7, NULL, NULL, NULL);
INSERT INTO public.event_open VALUES (17, '2026-01-05 09:08:00', '8', NULL, 8, NULL, NULL, NULL);
INSERT INTO public.event_open VALUES (19, '2026-01-05 09:09:00', '9', NULL, 9, NULL, NULL, NULL);
INSERT INTO public.event_open VALUES (20, '2026-01-05 09:10:00', '10', NULL, 10, NULL, NULL, NULL);
INSERT INTO public.event_open VALUES (23, '2026-01-05 09:11:00', '11', NULL, 11, NULL, NULL, NULL);
INSERT INTO public.event_open VALUES (25, '2026-01-05 09:12:00', '12', NULL, 12, NULL, NULL, NULL);
INSERT INTO public.event_open VALUES (26, '2026-01-05 09:13:00', '13', NULL, 13, NULL, NULL, NULL);
INSERT INTO public.event_open VALUES (29, '2026-01-05 09:14:00', '14', NULL, 14, NULL, NULL, NULL);
INSERT INTO public.event_open VALUES (31, '2026-01-05 09:15:00', '15', NULL, 15, NULL, NULL, NULL);
INSERT INTO public.event_open VALUES (32, '2026-01-05 09:16:00', '16', NULL, 16, NULL, NULL, NULL);
INSERT INTO public.event_open VALUES (35, '2026-01-05 09:17:00', '17', NULL, 17, NULL, NULL, NULL);
INSERT INTO public.event_open VALUES (37, '2026-01-05 09:18:00', '18', NULL, 18, NULL, NULL, NULL);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:00:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:00:00', 1, 0);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:01:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:01:00', 1, 1);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:02:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:02:00', 1, 2);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:03:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:03:00', 1, 3);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:04:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:04:00', 1, 4);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:05:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:05:00', 1, 5);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:06:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:06:00', 1, 6);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:07:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:07:00', 1, 7);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:08:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:08:00', 1, 8);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:09:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:09:00', 1, 9);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:10:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:10:00', 1, 10);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:11:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:11:00', 1, 11);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:12:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:12:00', 1, 12);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:13:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:13:00', 1, 13);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:14:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:14:00', 1, 14);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:00:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:00:00', 1, 0);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:01:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:01:00', 1, 1);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:02:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:02:00', 1, 2);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:03:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:03:00', 1, 3);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:04:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:04:00', 1, 4);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:05:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:05:00', 1, 5);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:06:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:06:00', 1, 6);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:07:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:07:00', 1, 7);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:08:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:08:00', 1, 8);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:09:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:09:00', 1, 9);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:10:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:10:00', 1, 10);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:11:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:11:00', 1, 11);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:12:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:12:00', 1, 12);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:13:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:13:00', 1, 13);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:14:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:14:00', 1, 14);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:15:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:15:00', 1, 15);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:16:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:16:00', 1, 16);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:17:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:17:00', 1, 17);
INSERT INTO public.summary_opened VALUES ('second 2026-01-05T09:18:00 4f53cda18c2baa0c0354bb5f', 'second', '2026-01-05 09:18:00', 1, 18);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:15:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:15:00', 1, 15);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:16:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:16:00', 1, 16);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:17:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:17:00', 1, 17);
INSERT INTO public.summary_opened VALUES ('minute 2026-01-05T09:18:00 4f53cda18c2baa0c0354bb5f', 'minute', '2026-01-05 09:18:00', 1, 18);
INSERT INTO public.summary_opened VALUES ('hour 2026-01-05T09:00:00 4f53cda18c2baa0c0354bb5f', 'hour', '2026-01-05 09:00:00', 19, 171);
INSERT INTO public.summary_opened VALUES ('day 2026-01-05T00:00:00 4f53cda18c2baa0c0354bb5f', 'day', '2026-01-05 00:00:00', 19, 171);
INSERT INTO public.summary_opened VALUES ('month 2026-01-01T00:00:00 4f53cda18c2baa0c0354bb5f', 'month', '2026-01-01 00:00:00', 19, 171);
ALTER TABLE ONLY public.bam_alerts
    ADD CONSTRAINT bam_alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.bam_failures
    ADD CONSTRAINT bam_failures_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.bam_history
    ADD CONSTRAINT bam_history_pkey PRIMARY KEY (instance, step);
ALTER TABLE ONLY public.bam_identities
    ADD CONSTRAINT bam_identities_pkey PRIMARY KEY (identity);
ALTER TABLE ONLY public.bam_inputs
    ADD CONSTRAINT bam_inputs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.bam_instances
    ADD CONSTRAINT bam_instances_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.bam_notes
    ADD CONSTRAINT bam_notes_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.bam_outbox
    ADD CONSTRAINT bam_outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.bam_recent
    ADD CONSTRAINT bam_recent_pkey PRIMARY KEY (instance, step, name);
ALTER TABLE ONLY public.bam_released
    ADD CONSTRAINT bam_released_pkey PRIMARY KEY (sequence);
ALTER TABLE ONLY public.bam_waiting
    ADD CONSTRAINT bam_waiting_pkey PRIMARY KEY (arrival);
ALTER TABLE ONLY public.context_thing
    ADD CONSTRAINT context_thing_pkey PRIMARY KEY (instance_id);
ALTER TABLE ONLY public.event_add
    ADD CONSTRAINT event_add_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY public.event_alert
    ADD CONSTRAINT event_alert_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY public.event_close
    ADD CONSTRAINT event_close_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY public.event_open
    ADD CONSTRAINT event_open_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY public.event_step
    ADD CONSTRAINT event_step_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY public.summary_opened
    ADD CONSTRAINT summary_opened_pkey PRIMARY KEY (cell);
CREATE INDEX bam_instances_by_key ON public.bam_instances USING btree (context, key);
CREATE INDEX bam_instances_by_parent ON public.bam_instances USING btree (parent);
CREATE INDEX bam_instances_changed ON public.bam_instances USING btree (changed);
CREATE INDEX bam_instances_loaded ON public.bam_instances USING btree (is_loaded);
CREATE INDEX bam_outbox_by_binding ON public.bam_outbox USING btree (binding, id);
CREATE INDEX bam_recent_by_expiry ON public.bam_recent USING btree (expires);
CREATE INDEX bam_released_by_time ON public.bam_released USING btree ("time");
