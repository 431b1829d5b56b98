# cmake -DSYMBOL=<name> -DINPUT=<text file> -DOUTPUT=<C++ file> -P embed.cmake
file(READ ${INPUT} text)
file(WRITE ${OUTPUT} "#include \"report/web_assets.h\"

using namespace std::string_view_literals;

constinit const std::string_view berth::${SYMBOL} = R\"embedded(${text})embedded\"sv;
")
