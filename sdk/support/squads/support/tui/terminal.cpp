#include <squads/support/tui/terminal.hpp>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <climits>
#include <clocale>

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>

namespace squads::tui {
namespace {

// With these, a paste is marked as one, and its letters are not taken for commands.
constexpr const char* mark_pastes = "\x1b[?2004h";
constexpr const char* unmark_pastes = "\x1b[?2004l";
constexpr int paste_begins = KEY_MAX + 1000;
constexpr int paste_ends = KEY_MAX + 1001;

constexpr wchar_t control(char letter) {
    return letter & 0x1F;
}

constexpr std::array<std::pair<int, KeyName>, 12> function_keys{
    {{KEY_UP, KeyName::Up},
     {KEY_DOWN, KeyName::Down},
     {KEY_LEFT, KeyName::Left},
     {KEY_RIGHT, KeyName::Right},
     {KEY_PPAGE, KeyName::PageUp},
     {KEY_NPAGE, KeyName::PageDown},
     {KEY_HOME, KeyName::Home},
     {KEY_END, KeyName::End},
     {KEY_ENTER, KeyName::Enter},
     {KEY_BTAB, KeyName::BackTab},
     {KEY_BACKSPACE, KeyName::Backspace},
     {KEY_DC, KeyName::Delete}}};

constexpr std::array<std::pair<int, KeyName>, 12> control_keys{{{'\r', KeyName::Enter},
                                                                {'\n', KeyName::Enter},
                                                                {'\x1b', KeyName::Escape},
                                                                {'\t', KeyName::Tab},
                                                                {'\x7f', KeyName::Backspace},
                                                                {control('H'), KeyName::Backspace},
                                                                {control('A'), KeyName::Home},
                                                                {control('E'), KeyName::End},
                                                                {control('W'), KeyName::EraseWord},
                                                                {control('U'), KeyName::EraseLine},
                                                                {control('Q'), KeyName::Close},
                                                                {control('C'), KeyName::Close}}};

std::optional<Key> look_up(std::span<const std::pair<int, KeyName>> keys, int code) {
    const auto found = std::ranges::find(keys, code, &std::pair<int, KeyName>::first);
    return found == keys.end() ? std::nullopt : std::optional(Key{found->second});
}

std::string utf8_of(wchar_t character) {
    std::array<char, MB_LEN_MAX> bytes{};
    std::mbstate_t state{};
    const size_t size = std::wcrtomb(bytes.data(), character, &state);
    return size > bytes.size() ? "" : std::string(bytes.data(), size);
}

std::string capability(const char* name) {
    const char* bytes = ::tigetstr(name);
    return bytes == nullptr ? "" : bytes;
}

void send_now(const char* bytes) {
    std::fputs(bytes, stdout);
    std::fflush(stdout);
}

void hand_back() {
    ::endwin();
    send_now(unmark_pastes);
}

// Takes the rest of a sequence that terminfo does not know, such as Ctrl-Up or Alt-X, which would
// otherwise count as Esc and some commands. Returns false if Esc came alone.
bool skip_sequence() {
    int next = ::wgetch(stdscr);
    if (next == '[' || next == 'O') {
        do {
            next = ::wgetch(stdscr);
        } while (next >= ' ' && next < '@');
        return true;
    }
    if (next != ERR && (next < ' ' || next > '~')) {
        ::ungetch(next);
    }
    return next >= ' ' && next <= '~';
}

std::string other_way;

Error no_terminal(const std::string& cause) {
    return invalid("no_terminal", "this command needs a terminal, and " + cause, other_way);
}

}  // namespace

void Terminal::require(std::string instead) {
    other_way = std::move(instead);
    if (::isatty(STDIN_FILENO) == 0 || ::isatty(STDOUT_FILENO) == 0) {
        throw no_terminal("its input or output is not one");
    }
    // Like all the product's output, a screen's is UTF-8 whatever the locale.
    if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) {
        std::setlocale(LC_CTYPE, "");
    }
}

Terminal::Terminal() : screen_(::newterm(nullptr, stdout, stdin)) {
    if (screen_ == nullptr || capability("cup").empty()) {
        if (screen_ != nullptr) {
            ::endwin();
            ::delscreen(screen_);
        }
        throw no_terminal(
            fmt::format("TERM='{}' names none that it can draw on", environment("TERM")));
    }
    Signals::write_on_crash(capability("sgr0") + capability("cnorm") + capability("rmkx") +
                            capability("rmcup") + unmark_pastes);
    ::raw();
    ::noecho();
    ::nonl();
    ::curs_set(0);
    ::keypad(stdscr, true);
    ::nodelay(stdscr, true);
    ::typeahead(-1);
    ::set_escdelay(25);
    ::define_key("\x1b[200~", paste_begins);
    ::define_key("\x1b[201~", paste_ends);
    send_now(mark_pastes);
    coloured_ = environment("NO_COLOR").empty() && ::has_colors() && ::start_color() == OK;
    if (coloured_) {
        const short background = ::use_default_colors() == OK ? -1 : COLOR_BLACK;
        ::init_pair(static_cast<short>(Tone::Good), COLOR_GREEN, background);
        ::init_pair(static_cast<short>(Tone::Bad), COLOR_RED, background);
        ::init_pair(static_cast<short>(Tone::Busy), COLOR_CYAN, background);
        ::init_pair(static_cast<short>(Tone::Wary), COLOR_YELLOW, background);
    }
}

Terminal::~Terminal() {
    hand_back();
    ::delscreen(screen_);
}

Size Terminal::measure() {
    winsize size{};
    if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0) {
        ::resize_term(size.ws_row, size.ws_col);
    }
    ::clearok(curscr, true);
    return {static_cast<size_t>(COLS), static_cast<size_t>(LINES)};
}

void Terminal::draw(const Lines& lines) const {
    for (size_t row = 0; row < lines.size(); ++row) {
        ::wmove(stdscr, static_cast<int>(row), 0);
        ::wclrtoeol(stdscr);
        // Each piece is placed, in case the C library measures a character differently.
        size_t column = 0;
        for (const auto& [text, tone, reversed] : lines[row].pieces()) {
            attr_t attributes = reversed ? A_REVERSE : A_NORMAL;
            attributes |= tone == Tone::Strong ? A_BOLD : A_NORMAL;
            attributes |= tone == Tone::Faint ? A_DIM : A_NORMAL;
            const bool has_colour = coloured_ && tone >= Tone::Good;
            ::wattr_set(stdscr, attributes, static_cast<short>(has_colour ? tone : Tone::Plain),
                        nullptr);
            ::mvwaddstr(stdscr, static_cast<int>(row), static_cast<int>(column), text.c_str());
            column += display_width(text);
        }
    }
    ::wrefresh(stdscr);
}

std::optional<Key> Terminal::read_key() {
    wint_t code = 0;
    for (int kind = 0; (kind = ::wget_wch(stdscr, &code)) != ERR;) {
        if (std::optional<Key> key = kind == KEY_CODE_YES
                                         ? function_key(static_cast<int>(code))
                                         : character_key(static_cast<wchar_t>(code))) {
            return key;
        }
    }
    return std::nullopt;
}

std::optional<Key> Terminal::function_key(int code) {
    if (code == paste_begins) {
        pasted_.emplace();
    } else if (code == paste_ends && pasted_) {
        return Key{KeyName::Paste, *std::exchange(pasted_, std::nullopt)};
    }
    return pasted_ ? std::nullopt : look_up(function_keys, code);
}

std::optional<Key> Terminal::character_key(wchar_t character) {
    // Ctrl-Q works even if the end of a paste never comes.
    if (pasted_ && character != control('Q')) {
        *pasted_ += utf8_of(character == '\r' ? L'\n' : character);
        return std::nullopt;
    }
    if (character == control('Z') || character == control('L')) {
        std::raise(character == control('Z') ? SIGTSTP : SIGWINCH);
        return std::nullopt;
    }
    if (character == '\x1b' && skip_sequence()) {
        return std::nullopt;
    }
    return character >= ' ' && character != '\x7f' ? Key{KeyName::Character, utf8_of(character)}
                                                   : look_up(control_keys, character);
}

bool Terminal::obey(const Signals& signals, Size& size) {
    for (const int number : signals.take()) {
        if (number == SIGTSTP) {
            hand_back();
            Signals::suspend();
            send_now(mark_pastes);
        } else if (number != SIGWINCH) {
            return false;
        }
        size = measure();
    }
    return true;
}

}  // namespace squads::tui
