def test_the_pipeline_learns_to_rank_real_arguments(cli, data):
    [scdb] = (data / "scdb").glob("*.zip")
    done = cli("ingest", data / "oyez" / "sample.tar.xz", "--scdb", scdb, "--json").json
    assert done["dialogues"] >= 48 and done["domains"]["criminal"] >= 20
    assert cli("train", "rol", "--domain", "criminal", "--steps", 200).code == 0
    assert cli("calibrate", "rol-criminal", "--json").json["r2"] > 0.8
    report = cli("eval", "rol-criminal", "random", "--require", "hit_at_1>=0.4", "--json").json
    assert "beats random" in report["verdict"]
