// The theme follows the system's until someone chooses one.

export function offerThemes() {
  const button = document.querySelector("#theme");
  const use = (theme) => {
    document.documentElement.style.colorScheme = theme;
    button.textContent = theme === "dark" ? "Light theme" : "Dark theme";
    button.onclick = () => {
      localStorage.theme = theme === "dark" ? "light" : "dark";
      use(localStorage.theme);
    };
  };
  use(
    localStorage.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"),
  );
}
