-- A session that names no project sees the metrics of all.
CREATE VIEW latest_metrics AS
    SELECT name, value, updated_at FROM metric_values
    WHERE project = coalesce(current_setting('squads.project', true), project);

-- A read-only transaction does not keep a superuser from the server's files and processes, and a
-- statement can undo SET ROLE. It cannot change its role inside a SECURITY DEFINER function. The
-- loop is a cursor, which takes only one statement, and only one that gives rows.
CREATE FUNCTION condition_holds(statement text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    answer text;
BEGIN
    IF (SELECT rolsuper FROM pg_catalog.pg_roles WHERE rolname = current_user) THEN
        RAISE 'conditions do not run as a superuser, and one owns the function condition_holds';
    END IF;
    FOR answer IN EXECUTE statement LOOP
        IF answer = 'true' THEN
            RETURN true;
        ELSIF answer ~ '^-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?$' THEN
            IF answer::numeric <> 0 THEN
                RETURN true;
            END IF;
        ELSIF answer <> 'false' THEN
            RAISE 'its first column is neither a boolean nor a number';
        END IF;
    END LOOP;
    RETURN false;
END $$;
REVOKE ALL ON FUNCTION condition_holds FROM PUBLIC;

DO $$ BEGIN
    IF current_setting('is_superuser')::boolean THEN
        ALTER FUNCTION condition_holds OWNER TO pg_read_all_data;
    END IF;
END $$;
