package sqltext

import (
	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

var riskyFunctions = []effect{
	{annotations.SecuritySensitive, "reads the server's files or secrets", `pg_read_file pg_read_binary_file pg_ls_dir pg_stat_file
		lo_import load_file readfile fsdir read_text read_blob file openrowset opendatasource duckdb_secrets getenv
		secret try_secret system$show_oauth_client_secrets system$generate_scim_access_token`},
	{annotations.PrivilegedAdmin, "administers the server", `pg_terminate_backend pg_cancel_backend pg_reload_conf pg_promote
		pg_rotate_logfile pg_switch_wal pg_drop_replication_slot pg_file_write pg_file_unlink pg_file_rename lo_export
		writefile load_extension sys_exec sys_eval executable`},
	{annotations.Destructive, "discards data", `lo_unlink drop_chunks`},
	{annotations.NetworkOpenWorld, "reaches another server", `dblink dblink_exec dblink_connect openquery external_query
		http http_get http_post url s3 remote`},
	{annotations.ProcessExecution, "runs a query given as text", `query_to_xml ts_stat crosstab query`},
	{annotations.WriteInternal, "changes the database or session", `nextval setval set_config brin_summarize_new_values gin_clean_pending_list
		 pg_notify pg_advisory_lock get_lock`},
}

// systemPrefixes open the names of built-in functions that are too many to list.
var systemPrefixes = lexicon.NewSet(`pg_ lo_ sys_ dblink read_ sqlite_ duckdb_ ai_ sleep benchmark setseed`)

var builtInSchemas = lexicon.NewSet(`pg_catalog safe`)

// syntaxWords may stand before a parenthesis without being a function: keywords and types.
var syntaxWords = lexicon.NewSet(`select from where and or not in exists any all some as on using join lateral by having when then else case
	between like ilike rlike similar to is distinct union intersect except minus values value over filter group within
	partition window rollup cube sets limit offset top with materialized explain analyze verbose array row rows range
	interval qualify pivot unpivot for apply option index key primary unique check default conflict set returning include
	tablesample bernoulli repeatable sample exclude table zone escape against columns div xor prewhere first next
	exec execute describe summarize both leading trailing
	at before nulls null prior collate measures pattern match_recognize match_condition ` + types)

var typeNames = lexicon.NewSet(types + ` array struct bool boolean date datetime time timestamp interval int64 float64 json real`)

const types = `varchar nvarchar char character nchar varying varchar2 varbinary binary bytes text numeric bignumeric decimal bigdecimal dec
	number float double bit int integer bigint smallint tinyint timestamptz timetz timestamp_ntz timestamp_ltz timestamp_tz datetime2
	datetimeoffset string enum vector nullable geography geometry`

// pureFunctions are built in, change nothing and read only what the query could read anyway.
var pureFunctions = lexicon.NewSet(`
	count count_big count_if countif sum sumif avg avgif min minif max maxif total median mode every any_value arbitrary
	bool_and bool_or logical_and logical_or bit_and bit_or bit_xor bit_count min_by max_by arg_min arg_max argmin argmax
	array_agg string_agg group_concat listagg list collect_list collect_set grouparray xmlagg grouping grouping_id
	stddev stddev_pop stddev_samp stdev stdevp std variance var varp var_pop var_samp corr covar_pop covar_samp skewness kurtosis
	regr_slope regr_intercept regr_r2 regr_count regr_avgx regr_avgy regr_sxx regr_sxy regr_syy histogram
	percentile percentile_cont percentile_disc percentile_approx quantile quantiles quantile_cont quantile_disc
	approx_count_distinct approx_distinct approx_percentile approx_quantile approx_quantiles approx_top_count uniq uniqexact
	approx_top_k approx_top_sum count_distinct sumdistinct uniqif uniqexactif uniqcombined argmaxif argminif anyif anylast topk
	quantileif quantileexact quantiletdigest quantiletiming groupuniqarray stddevpop stddevsamp product geomean mad entropy
	array_concat_agg array_unique_agg object_agg map_agg booland_agg boolor_agg checksum_agg windowfunnel retention
	row_number rank dense_rank percent_rank cume_dist ntile lag lead first first_value last_value nth_value last ratio_to_report

	cast try_cast safe_cast convert try_convert coalesce nullif ifnull isnull nvl nvl2 if iif iff decode greatest least choose
	zeroifnull nullifzero multiif typeof pg_typeof num_nulls num_nonnulls isnumeric isdate likely unlikely

	abs sign ceil ceiling floor round trunc truncate mod pow power sqrt cbrt square exp ln log log2 log10 pi degrees radians
	sin cos tan cot asin acos atan atan2 sinh cosh tanh rand random width_bucket gcd lcm factorial scale isnan is_nan isfinite
	log1p expm1 bround pmod trim_scale bitand bitor bitxor range_bucket isnotnull equal_null assumenotnull
	safe_divide safe_add safe_subtract safe_multiply ieee_divide div0 div0null intdiv conv bin oct

	lower upper lcase ucase initcap length len char_length character_length octet_length bit_length byte_length datalength
	concat concat_ws substr substring substring_index mid left right trim ltrim rtrim btrim lpad rpad repeat replicate space
	replace translate overlay insert stuff reverse position strpos instr locate charindex patindex field elt find_in_set
	split split_part string_split string_to_array string_to_table array_to_string starts_with startswith ends_with endswith
	contains contains_substr format printf str quote quote_ident quote_literal quote_nullable quotename ascii chr char unicode
	hex unhex to_hex encode to_base64 from_base64 convert_from convert_to normalize unaccent soundex levenshtein strcmp
	similarity word_similarity editdistance md5 sha1 sha2 sha224 sha256 sha384 sha512 crc32 hash hashbytes checksum farm_fingerprint
	regexp regexp_like regexp_match regexp_matches regexp_replace regexp_substr regexp_instr regexp_count regexp_extract
	regexp_extract_all regexp_contains regexp_split_to_array regexp_split_to_table match
	regexp_split regexp_substr_all strtok strtok_to_array splitbychar splitbystring replaceall replaceone replaceregexpall
	positioncaseinsensitive lowerutf8 upperutf8 empty notempty extractall domain cityhash64 siphash64 xxhash64 unistr format_number
	jaro_winkler_similarity jarowinkler_similarity edit_distance difference parse_url url_extract_host url_extract_path url_extract_parameter
	to_tsvector to_tsquery plainto_tsquery phraseto_tsquery websearch_to_tsquery ts_rank ts_rank_cd ts_headline setweight
	bm25 highlight snippet uuid gen_random_uuid uuid_generate_v4 generate_uuid newid bin_to_uuid uuid_to_bin

	now today yesterday current_date current_time current_timestamp current_datetime localtime localtimestamp curdate curtime
	sysdate getdate getutcdate sysdatetime sysutcdatetime utc_date utc_timestamp clock_timestamp statement_timestamp
	transaction_timestamp date time datetime timestamp julianday unixepoch strftime strptime extract age timezone epoch epoch_ms
	year quarter month week day hour minute second weekday weekofyear yearweek dayofweek dayofmonth dayofyear dayname monthname
	date_trunc date_part date_bin date_add date_sub date_diff date_format date_parse dateadd datediff datediff_big datepart
	datename datetrunc datefromparts date_from_parts eomonth last_day next_day add_months months_between adddate subdate addtime
	timediff timestampadd timestampdiff timestamp_add timestamp_sub timestamp_diff timestamp_trunc timestamp_seconds
	timestamp_millis timestamp_micros datetime_add datetime_sub datetime_diff datetime_trunc time_bucket time_format time_to_sec
	sec_to_time to_days format_date format_datetime format_timestamp parse_date parse_datetime parse_timestamp str_to_date
	from_unixtime to_unixtime unix_timestamp unix_seconds unix_millis convert_tz convert_timezone make_date makedate make_time
	make_timestamp make_timestamptz make_interval justify_days justify_hours justify_interval overlaps
	to_char to_date to_number to_timestamp to_timestamp_ntz to_varchar to_decimal try_to_date try_to_number try_to_timestamp
	todate todatetime tostring toyear tomonth toyyyymm toyyyymmdd tostartofhour tostartofday tostartofweek tostartofmonth
	to_boolean to_double to_time to_variant to_array to_timestamp_ltz to_timestamp_tz try_to_decimal try_to_double try_to_boolean try_parse
	tostartofinterval tostartofminute tostartoffiveminutes tostartofquarter tostartofyear tomonday todayofweek todayofmonth todayofyear
	tohour tominute toquarter toweek tounixtimestamp fromunixtimestamp todatetime64 totimezone totypename parsedatetimebesteffort
	adddays addhours addmonths subtractdays subtracthours subtractmonths todecimal64 tofloat32 touint8 touint16 tofloat64ornull
	toint64ornull toint64orzero date_from_unix_date unix_date unix_micros from_utc_timestamp to_utc_timestamp from_iso8601_timestamp
	from_iso8601_date day_of_week day_of_month day_of_year last_day_of_month time_slice time_diff time_trunc time_bucket_gapfill
	timestamp_from_parts parse_time format_time from_days period_diff subtime utc_time sysdatetimeoffset switchoffset numtodsinterval
	toint32 toint64 touint32 touint64 tofloat64 formatdatetime formatreadablesize

	unnest generate_series generate_subscripts generate_array generate_date_array sequence explode posexplode flatten struct map
	named_struct cardinality size element_at ordinal safe_offset safe_ordinal array_length array_size array_upper array_lower
	array_append array_prepend array_cat array_concat array_remove array_replace array_position array_positions array_contains
	array_distinct array_sort array_join array_construct array_slice arrayjoin has list_contains list_value map_keys map_values
	array_ndims array_dims array_reverse array_except array_intersect array_union array_max array_min array_compact array_transform
	arraymap arrayfilter arraysort arraysum arrayexists arraydistinct arraystringconcat hasany hasall indexof tuple numbers transform
	list_transform list_filter list_sort list_distinct list_extract struct_pack struct_extract map_entries generate_timestamp_array
	int4range int8range numrange daterange tsrange tstzrange isempty

	json jsonb to_json to_jsonb to_json_string row_to_json array_to_json parse_json try_parse_json from_json get_json_object
	json_agg jsonb_agg json_object_agg jsonb_object_agg json_arrayagg json_objectagg json_group_array json_group_object
	json_array json_object json_build_array jsonb_build_array json_build_object jsonb_build_object object_construct object_keys
	json_array_elements jsonb_array_elements json_array_elements_text jsonb_array_elements_text json_array_length jsonb_array_length
	json_each jsonb_each json_each_text jsonb_each_text json_tree json_table json_keys json_object_keys jsonb_object_keys
	json_extract json_extract_scalar json_extract_string json_extract_array json_extract_path jsonb_extract_path
	json_extract_path_text jsonb_extract_path_text jsonextractstring json_value json_query json_exists json_unquote json_quote
	json_type json_typeof jsonb_typeof json_valid json_length json_contains json_search json_set jsonb_set json_remove
	json_pretty jsonb_pretty jsonb_strip_nulls jsonb_path_query jsonb_path_query_array jsonb_path_query_first jsonb_path_exists
	jsonb_path_match jsonb_insert jsonb_exists json_strip_nulls json_populate_record jsonb_populate_record json_populate_recordset
	jsonb_populate_recordset json_insert json_replace json_patch json_merge_patch json_overlaps json_contains_path json_depth json_modify
	json_value_array json_query_array json_extract_string_array json_format json_parse json_size json_tuple get_path
	jsonextract jsonextractint jsonextractfloat jsonextractbool jsonextractraw jsonhas
	json_to_record jsonb_to_record json_to_recordset jsonb_to_recordset openjson isjson

	point st_astext st_asgeojson st_geomfromtext st_geogpoint st_makepoint st_point st_setsrid st_transform st_x st_y st_area
	st_length st_distance st_dwithin st_within st_contains st_intersects st_buffer st_centroid st_union host inet_aton inet_ntoa

	version sqlite_version database schema user current_user session_user current_database current_schema current_schemas
	current_role current_warehouse current_version current_setting connection_id db_name db_id schema_name object_id object_name
	object_definition object_schema_name col_name type_name serverproperty changes total_changes last_insert_rowid
	pg_size_pretty pg_database_size pg_relation_size pg_total_relation_size pg_table_size pg_indexes_size pg_column_size
	pg_get_indexdef pg_get_constraintdef pg_get_viewdef pg_get_functiondef pg_get_triggerdef pg_get_expr pg_get_userbyid
	pg_get_function_arguments pg_get_function_result pg_get_serial_sequence pg_table_is_visible pg_backend_pid pg_blocking_pids
	pg_is_in_recovery pg_postmaster_start_time pg_current_wal_lsn pg_wal_lsn_diff pg_last_xact_replay_timestamp pg_encoding_to_char
	format_type obj_description col_description to_regclass has_table_privilege has_schema_privilege has_database_privilege
	pg_get_partkeydef pg_get_ruledef pg_get_statisticsobjdef pg_get_function_identity_arguments pg_get_keywords pg_partition_tree
	pg_tablespace_size pg_size_bytes pg_last_wal_receive_lsn pg_last_wal_replay_lsn pg_has_role has_column_privilege
	has_function_privilege has_sequence_privilege to_regtype shobj_description inet_server_addr inet_server_port inet_client_addr
	columnproperty objectproperty databasepropertyex suser_name suser_sname user_name schema_id current_account current_region
	pragma_table_info pragma_table_xinfo pragma_index_list pragma_index_info pragma_foreign_key_list
	duckdb_tables duckdb_columns duckdb_views duckdb_schemas`)
