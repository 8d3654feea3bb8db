// Starts reveal.js, and makes each slide's picture as large as its room allows.
(() => {
    "use strict";

    const { MathJax, Reveal, RevealNotes } = /** @type {any} */ (window);
    const LARGEST = 1.9; // beyond this, stored pictures blur
    const WIDTHS = [860, 640, 740, 1000, 1184]; // tried for what has no width of its own
    const FILM = 'input[aria-label="Frame"]';
    const SPLIT = `:host(.split) .box { grid-template-columns: minmax(0, 1fr) 17em; grid-template-rows: auto 1fr; }
        :host(.split) img { grid-row: 1 / 3; }`;

    /** @param {HTMLElement} shown */
    function largestScale(shown) {
        const { clientWidth, clientHeight } = shown.parentElement ?? shown;
        return Math.min(LARGEST, clientWidth / shown.scrollWidth, clientHeight / shown.offsetHeight);
    }

    /** Try the text, or a film's caption, below the picture and beside it, and keep what leaves the picture largest.
     * @param {HTMLElement} body @param {HTMLElement} shown */
    function arrange(body, shown) {
        const said = body.querySelector(".said");
        const inner = shown.querySelector(".rbm-live")?.shadowRoot;
        const asks = inner?.querySelector(".options");
        const fluid = shown.querySelector(".rbm-live, .rbm-frames");
        const widths = asks ? ["760px"] : fluid ? WIDTHS.map((width) => `${width}px`) : ["max-content"];
        const layouts = (said && !asks ? [false, true] : [false]).flatMap((beside) => widths.map((width) => ({ beside, width, split: false })));
        if (inner?.querySelector(FILM)) {
            inner.append(Object.assign(document.createElement("style"), { textContent: SPLIT }));
            layouts.push({ beside: false, width: `${Number(inner.querySelector("img")?.getAttribute("width")) + 300}px`, split: true });
        }
        body.classList.toggle("asks", Boolean(asks));
        const apply = (/** @type {typeof layouts[0]} */ { beside, width, split }) => {
            body.classList.toggle("beside", beside);
            inner?.host.classList.toggle("split", split);
            shown.style.width = width;
        };
        let [best, largest] = [layouts[0], 0];
        for (const layout of layouts) {
            apply(layout);
            const spills = said && (said.scrollWidth > said.clientWidth || said.clientHeight > body.clientHeight);
            if (!spills && largestScale(shown) > 1.03 * largest) [best, largest] = [layout, largestScale(shown)];
        }
        apply(best);
        if (said && !fluid && !best.beside) shown.parentElement?.style.setProperty("max-height", `${largest * shown.offsetHeight + 24}px`);

        // A prediction grows when it is answered, so it keeps to the top. Whatever grows too large shrinks.
        let scale = LARGEST;
        const place = () => {
            const stage = shown.parentElement;
            if (!stage?.clientHeight) return;
            scale = Math.min(scale, largestScale(shown));
            const left = (stage.clientWidth - scale * shown.scrollWidth) / 2;
            const top = asks ? 0 : (stage.clientHeight - scale * shown.offsetHeight) / 2;
            shown.style.transform = `translate(${left}px, ${top}px) scale(${scale})`;
            shown.dataset.scale = String(scale);
        };
        place();
        new ResizeObserver(place).observe(shown);
    }

    /** A slide can be measured only while it is displayed, as the present one and its neighbours are. */
    function arrangeAll() {
        for (const body of document.querySelectorAll(".body")) {
            const shown = body.querySelector(".shown:not([data-scale])");
            if (body instanceof HTMLElement && shown instanceof HTMLElement && body.clientHeight) arrange(body, shown);
        }
    }

    /** Nothing moves on paper, so it gets a film's last frame, and an explorable's still. */
    function holdStill() {
        for (const host of document.querySelectorAll(".rbm-live")) {
            const [scrubber, still] = [host.shadowRoot?.querySelector(FILM), host.querySelector("img")];
            if (scrubber instanceof HTMLInputElement) {
                scrubber.value = scrubber.max;
                scrubber.dispatchEvent(new Event("input"));
            } else if (still) host.replaceWith(still);
        }
    }

    /** A control that has the keyboard's focus keeps its keys, except for those that a presenter's clicker sends.
     * @param {KeyboardEvent} event */
    function isForTheDeck(event) {
        const target = event.composedPath()[0];
        if (!(target instanceof HTMLElement || target instanceof SVGElement)) return true;
        if (event.key.startsWith("Page")) target.blur();
        else if (target.matches("input, select")) return false;
        return !(target.matches('button, [role="switch"]') && [" ", "Enter"].includes(event.key));
    }

    addEventListener("load", async () => {
        await MathJax.startup.promise;
        // The speaker's window has none of MathJax's styles, so the notes keep only the MathML.
        for (const formula of document.querySelectorAll(".notes mjx-container")) {
            formula.replaceWith(formula.querySelector("math") ?? formula);
        }
        await Promise.all([...document.fonts].map((font) => font.load().catch(() => {})));
        // After a click on a control, the arrow keys turn the page again.
        addEventListener("click", (event) => {
            const focused = document.activeElement;
            if (event.detail && focused instanceof HTMLElement && !focused.matches("select")) focused.blur();
        });
        for (const event of ["ready", "slidechanged", "overviewshown", "pdf-ready"]) Reveal.on(event, arrangeAll);
        if (new URLSearchParams(location.search).has("print-pdf")) holdStill();
        Reveal.initialize({
            ...{ width: 1280, height: 720, margin: 0, center: false, transition: "none", scrollActivationWidth: null },
            ...{ hash: true, slideNumber: "c/t", controls: matchMedia("(hover: none)").matches, touch: false },
            ...{ pdfMaxPagesPerSlide: 1, keyboardCondition: isForTheDeck, plugins: [RevealNotes] },
        });
    });
})();
