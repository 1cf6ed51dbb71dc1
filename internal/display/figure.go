package display

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"strings"
)

//go:embed figure.js
var figureScript string

// Figure is the HTML of an SVG at its own size, which scrolls where the page is narrower.
// The SVG colours its parts with currentColor and the classes of [Style.Class].
//
// An untrusted notebook shows only an <img>, which is told the page's colour scheme and nothing
// else. Elsewhere a script puts the SVG itself there, so that its text can be pointed at.
func Figure(svg, description string) string {
	var light, dark strings.Builder
	for _, look := range looks {
		if look.light != "" {
			fmt.Fprintf(&light, ".ad-%s{color:%s}", look.class, look.light)
			fmt.Fprintf(&dark, ".ad-%s{color:%s}", look.class, look.dark)
		}
	}
	style := fmt.Sprintf("<style>svg{color:%s}%s@media(prefers-color-scheme:dark){svg{color:#e8e8e8}%s}</style></svg>", Plain.Colour(), &light, &dark)
	image := base64.StdEncoding.EncodeToString([]byte(strings.TrimSuffix(svg, "</svg>\n") + style))
	return fmt.Sprintf(`<div class="ad-figure" style="%s;overflow-x:auto"><img alt="%s" style="max-width:none" src="data:image/svg+xml;base64,%s"><script>%s</script></div>`,
		spaced, Escape(description), image, figureScript)
}
