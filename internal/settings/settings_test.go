package settings

import (
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestEverySettingIsCaughtWithALetterLeftOut(t *testing.T) {
	for name := range checks {
		for i := range name {
			t.Run(name, func(t *testing.T) {
				t.Setenv(prefix+name[:i]+name[i+1:], "1")
				NewWithT(t).Expect(Check()).To(MatchError(HaveSuffix("the nearest is " + prefix + name)))
			})
		}
	}
}

func TestOtherMisspellingsAreCaughtAndOtherNamesAreNot(t *testing.T) {
	for variable, meant := range map[string]string{
		"redteam_trials": "TRIALS", "RED_TEAM_SEED": "SEED", "REDSPEC_DRY_RUN": "DRY_RUN", "REDTEAM_TRIALS_MAX": "MAX_TRIALS",
		"REDTEAM_WEBHOOK": "WEBHOOK_URL", "REDTEAM_REPORT_DIRECTORY": "REPORT_DIR", "REDTEAM_JUDGE_KEY": "JUDGE_API_KEY",
		"REDTEAM_MINIMUM_SCORE": "MIN_SCORE", "REDTEAM_TOKEN_LIMIT": "MAX_TOKENS", "REDTEAM_CACHE_PATH": "CACHE_DIR", "READTEAM_SEED": "SEED",
		"REDTEAM_STAGING_URL": "", "REDTEAM_BIN": "", "REDTEAM_OWNER": "", "REDTEAM_REQUEST": "", "REDTEAM_SECRET_1": "", "REDIS_SEED": "",
	} {
		t.Run(variable, func(t *testing.T) {
			if t.Setenv(variable, "1"); meant == "" {
				NewWithT(t).Expect(Check()).To(Succeed())
			} else {
				NewWithT(t).Expect(Check()).To(MatchError(HaveSuffix("the nearest is " + prefix + meant)))
			}
		})
	}
}

func TestABadValueIsReportedAndNotUsed(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("REDTEAM_DRAIN", " 3s ")
	g.Expect(Drain(), Check()).To(Equal(3 * time.Second))
	t.Setenv("REDTEAM_DRAIN", "-1s")
	g.Expect(Drain()).To(Equal(2 * time.Second))
	g.Expect(Check()).To(MatchError(`REDTEAM_DRAIN must be a time such as 5s, not "-1s"`))
}

func TestAboveLooksInTheRootToo(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	root := filepath.VolumeName(dir) + string(filepath.Separator)
	g.Expect(Above(dir, dir[len(root):])).To(Equal(root))
	g.Expect(Above(dir, "no such name")).To(BeEmpty())
}

func TestPrices(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("REDTEAM_PRICES", "big=2.5/10, big-mini = 0.15/0.6")
	for model, want := range map[string]Price{"big-2027-01-01": {2.5, 10}, "big-mini-3": {0.15, 0.6}, "other": {}} {
		price, known := Prices().Of(model)
		g.Expect([]any{price, known}).To(HaveExactElements(want, want != Price{}))
	}
	for _, bad := range []string{"2.5", "big=", "-1/2", "NaN/1", "1/Inf", "1/2,"} {
		t.Setenv("REDTEAM_PRICES", bad)
		g.Expect(Check()).To(MatchError(ContainSubstring("REDTEAM_PRICES")), bad)
	}
}
