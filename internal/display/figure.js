// Puts the SVG of the image beside this script in its place, where it takes the page's colours.
(() => {
  const image = document.currentScript?.parentElement?.querySelector("img");
  if (!image) return;
  const bytes = Uint8Array.from(atob(image.src.split(",")[1]), (letter) => letter.charCodeAt(0));
  const svg = new DOMParser().parseFromString(new TextDecoder().decode(bytes), "image/svg+xml").documentElement;
  svg.querySelector("style")?.remove();
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", image.alt);
  svg.style.maxWidth = "none";
  image.replaceWith(svg);
})();
