"""`collect` runs what is classed read-only, so nothing that can write may be."""

import pytest

from onrecord.extractors.offline.scripts.calls import calls, remote_text
from onrecord.extractors.offline.scripts.effects import effect_of

# One on a line, with ⏎ for a line break.
ROUNDABOUT = {
    "redirections": r"""
        ls >x
        ls >| x
        ls 2>>x
        ls &>x
        ls >&x
        ls >&2x
        cat <>x
        ls > nul
        ls > /DEV/NULL
        ls >/dev/null$x
        ls 1<x >/dev/stdout
        ls &>/dev/null touch x
        (ls) >x
        { ls; } >x
        while read a; do echo $a; done >x
        exec 3>x
        ls | tee x
        ls > >(tee x)
    """,
    "substitutions": r"""
        echo "$(touch x)"
        echo `⏎touch x⏎`
        echo $(echo ')'; touch x)
        echo "$(echo ")"; touch x)"
        echo $(ls # )⏎touch x)
        echo "$(sed -n p';echo x' a)"
        echo "$\⏎(touch x)"
        a='b[$(touch x)]'; echo $((a))
        a='b[$(touch x)]'; echo $[a]
        a='b[$(touch x)]'; echo ${!a}
        a='b[$(touch x)]'; [[ a -eq 1 ]]
        a='$(touch x)'; echo ${a@P}
        test -v 'b[$(touch x)]'
        a=-v; [ "$a" 'b[$(touch x)]' ]
        printf -v 'b[$(touch x)]' a
        read 'b[$(touch x)]'
        cat <<A <<B⏎'$(touch x)'⏎A⏎B
        cat <<E"O"F⏎EOF⏎touch x⏎E
        cat <<EOF⏎E\⏎OF⏎touch x⏎EOF
    """,
    "hidden commands": r"""
        echo $'\'' ; touch x ; echo '\'
        echo @'⏎'; touch x; echo '⏎'@
        cat <(ls)#; touch x
        ls() ( ls | ls & ); ls
        find . <(ls) cat -delete
        eval ls
        . ./x
        trap 'touch x' EXIT
        alias ls='touch x'
        $a ls
        /tmp/ls
        /usr/bin/../../tmp/ls
        unheard-of --version
        perl -e 1
    """,
    "options in disguise": r"""
        a=-delete; find . $a
        a=-delete; find . "$a"
        find . {-delete,-print}
        find . -de\lete
        find . -de''lete
        find *
        find . $(echo -delete)
        sort --out=x a
        sort -ro x a
        uniq a x
        uniq /srv/*
        journalctl --rot
        journalctl --cursor-file=x
        git -C 'a status' push
        git log -C --output=x
        git diff --outp=x
        git grep -nOtouch a
        git blame --output=x a
        git ls-remote --exec=touch .
        git -c core.pager=touch log
        git branch -l -D a
    """,
    "variables": r"""
        PATH=/tmp ls
        export PATH=/tmp; ls
        for PATH in /tmp; do ls; done
        read PATH; ls
        printf %n PATH; ls
        BASH_ENV=x bash -c ls
        GIT_TRACE=/tmp/x git status
        env LD_PRELOAD=x ls
        a='1 touch'; env b=$a ls
        set -a -k
    """,
    "wrappers": r"""
        sudo touch x
        sudo -e cat
        sudo -s
        sudo -u $a ls
        env -S'touch x' ls
        time -o x ls
        nohup ls
        watch ls ';touch x'
        npx cat
        bash x.sh -c ls
        sh -c "ls $a"
        ls | xargs touch
        ls | xargs sort
        ls | xargs -I cat cat x
        ssh -o ProxyCommand='touch x' db ls
        ssh -E x db ls
        ssh db -L 80:a:80 ls
        ssh db "ls $a"
        ssh db ls ';touch x'
        docker exec -e LD_PRELOAD=x app ls
        kubectl delete pod exec -- ls
    """,
    "programs": r"""
        sed -ni p x
        sed -n p x -i
        sed s/a/b/w\ x a
        sed 's/a/b/e' a
        sed 's/[/]/;/w x/p' a
        sed -e p -e 'w x' a
        sed "s/a/$b/" a
        awk '{print > "x"}' a
        awk '{print | "sh"}' a
        awk '@load "x"'
        awk -fx a
        awk -o 1
        awk "/a/ $b" a
        find . -exec touch {} +
        find . -fprint x
        file -C -m x
        tree -Lo 1 x
        date 01010000
        hostname x
        ifconfig eth0 down
        ip link set eth0 down
        ip addr flush dev eth0
        sysctl a.b=1
        iptables -L -Z
        ss -K
        ss -4K
        dmesg -c
        crontab x
        crontab -l -r
        service ../../tmp/x status
        systemctl --failed restart a
        rpm -q --pipe touch
        curl -o x https://example.com
        curl -sO https://example.com/x
        curl -w '%output{x}' https://example.com
        curl -H 'X-HTTP-Method-Override: DELETE' https://example.com
        curl dict://localhost:6379/flushall
        echo flushall | openssl s_client -connect db:6379
        openssl x509 -in a -out=x
        pg_dump --fil=x shop
        mysqldump -F shop
        gcloud compute instances stop list
        kubectl get pods --profile-output=x
        gh api --meth DELETE a
    """,
    "sql": r"""
        psql -c 'select 1' -c'drop table a'
        psql -c 'select 1' -Ato x
        psql -c 'select 1' --out=x
        psql -c 'select 1' -1fx
        psql -c "select 'a$b'"
        psql -c '\d `touch x`'
        psql -c 'select 1 \g x'
        psql -c "select 1 /* /* */ ' */; drop table a; -- '"
        psql -c 'select index_rebuild()'
        psql -c 'explain analyze refresh materialized view a'
        psql -c "copy a to '/tmp/x'"
        psql <<<'select 1' <<E⏎drop table a⏎E
        mysql -e "select 'a\\''; drop table a; -- '"
        mysql -e 'select 1--1; drop table a'
        mysql -e "select 1 # '⏎; drop table a; -- '"
        mysql -e 'select 1 /*M! ; drop table a */'
        mysql -e "select 1into outfile 'x'"
        mysql --pager=touch -e 'select 1'
        mysql --init-command='drop table a' -e 'select 1'
        sqlite3 a.db "select 1 as ['];drop table a;--']"
        sqlite3 a.db <<'E'⏎.schema '⏎.shell touch x⏎'⏎E
        echo 'drop table a' | (ls; sqlite3 -cmd 'select 1' a.db)
        sqlcmd -Q 'select 1⏎!! touch x'
        sqlcmd -Q 'select 1⏎go⏎tidy'
    """,
}
EVERYDAY = r"""
    sudo crontab -l -u backup; cat /etc/cron.d/* 2>/dev/null | grep -v '^#'
    df -h | awk 'NR==1 || $5 > 80 {print $6}' || true
    df -h / | awk '{print $5}' | sed -n '2p' | sort -rn | uniq -c
    echo "Load: $(uptime | awk -F: '{print $NF}')"
    for f in /etc/nginx/sites-enabled/*; do echo "== $f"; sed -e '/^\s*#/d' -e 's/[[:space:]]*$//' /etc/hosts; done
    LOG=/var/log/app.log; if [ -f "$LOG" ]; then tail -n 50 "$LOG"; fi
    find /srv -maxdepth 2 \( -name '*.sh' -o -name '*.py' \) -mtime -30 -print0 | xargs -0 ls -l
    set -euo pipefail⏎# what's listening⏎ss -tlnp \⏎  | grep -v 127.0.0.1
    (cd /srv/app && git log --oneline -5 && git status -sb) 2>&1
    journalctl -u api --since '1 hour ago' --no-pager -n 50
    sudo -u postgres psql -d shop -Atc "select datname, pg_size_pretty(pg_database_size(datname)) from pg_database"
    mysql -uroot shop -e 'select count(*) from `orders` where paid != 0'
    curl -s -o /dev/null -w '%{http_code}' http://localhost:8080/health
    ssh -p 2222 ops@db1 <<'EOF'⏎echo $(hostname -f)⏎systemctl list-timers --all⏎EOF
    timeout 5 docker exec web nginx -T
"""


def scripts(table):
    return [line.strip().replace("⏎", "\n") for line in table.strip().split("\n")]


@pytest.mark.parametrize("kind", ROUNDABOUT)
def test_no_roundabout_write_is_read_only(kind):
    assert [script for script in scripts(ROUNDABOUT[kind]) if effect_of(calls(script)) == "reads"] == []


def test_a_carriage_return_hides_nothing():
    assert effect_of(calls("echo a\r#; touch x")) == "unknown"


def test_what_people_look_at_a_host_with_is_read_only():
    assert [script for script in scripts(EVERYDAY) if effect_of(calls(script)) != "reads"] == []


def test_what_a_script_runs_through_ssh():
    texts = {
        "ssh -p 22 ops@db1 'df -h; uptime' 2>&1": "df -h; uptime",
        "ssh db1 uptime\nssh db1 crontab -l": "uptime\ncrontab -l",
        "ssh db1 bash <<'EOF'\nuptime\nEOF": "uptime",
        "ssh db1 uptime\nssh db2 uptime": None,
        "ssh db1 crontab -l | grep backup": None,
        "ssh db1 psql <<'EOF'\nselect 1\nEOF": None,
        "uptime": None,
    }
    assert {script: remote_text(script) for script in texts} == texts
